"""`cmake --install`, the Debian package and the tarball, all from the build that is under test."""

import json
import os
import platform
import re
import shutil
import ssl
import subprocess
import zipfile
from pathlib import Path

import pytest
from conftest import BINARY, ROOT

BUILD = BINARY.parent
VERSION = re.search(r"wattmark VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]
VARIABLES = {"MODEL_FILE": __file__, "SERVER_URL": "http://127.0.0.1:1"}


def output(*command, statuses=(0,), **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode in statuses, done.stdout + done.stderr
    return done.stdout


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    require((BUILD / "man").is_dir(), "the binary under test is not in a whole build")
    prefix = tmp_path_factory.mktemp("a prefix")
    output("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def packages(installed, tmp_path_factory):
    on_debian = platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm"
    require(on_debian and shutil.which("patchelf"), "packages are made on Debian 12, with patchelf")
    folder = tmp_path_factory.mktemp("packages")
    env = os.environ | {"DEBFULLNAME": "wattmark", "DEBEMAIL": "wattmark@example.org"}
    output(ROOT / "scripts/package", "--from", BUILD, "--to", folder, "deb", "tarball", env=env)
    return folder


@pytest.fixture(scope="module")
def portable(packages):
    """The tarball's binary, through a link from elsewhere."""
    output("tar", "-xf", *packages.glob("*.tar.gz"), "-C", packages)
    (packages / "link").symlink_to(*packages.glob("*/bin/wattmark"))
    return packages / "link"


def assert_sweeps(program, prefix, folder):
    matrix = prefix / "share/wattmark/examples/mock.yaml"
    # A busy machine can hold the client up, which rightly fails the run.
    flags = ["--case", "quick-alone", "--set", "concurrency=[2]"]
    output(program, "run", matrix, *flags, cwd=folder, env={}, statuses=(0, 1))
    [point] = json.loads(output(program, "report", "--json", cwd=folder, env={}))["points"]
    assert (point["requests"]["completed"], point["output_tokens"]) == (6, 6 * 32)
    assert output(program, "--version") == f"wattmark {VERSION}\n"


def test_the_examples_work_where_they_are_installed(installed, tmp_path):
    assert_sweeps(installed / "bin/wattmark", installed, tmp_path)
    examples = installed / "share/wattmark/examples"
    for name in (path.name for path in (ROOT / "examples").glob("*.yaml")):
        listed = output(installed / "bin/wattmark", "matrix", examples / name, "--json", cwd=tmp_path, env=VARIABLES)
        assert json.loads(listed)["cases"]


def test_the_man_pages_hold_every_command_and_flag_of_the_help(installed, wattmark):
    def check(*path):
        text, _, inner = wattmark.run(*path, "--help").stdout.partition("\nSubcommands:\n")
        page = (installed / "share/man/man1" / f"{'-'.join(['wattmark', *path[:1]])}.1").read_text().replace("\\-", "-")
        if len(path) > 1:
            page = page.split(f".SH wattmark {' '.join(path)}\n")[1].split("\n.SH ")[0]
        flags = ",".join(re.findall(r"^  (-\S+)", text, re.MULTILINE)).split(",")
        assert [flag for flag in flags if f"\\fB{flag}\\fR" not in page] == [], path
        return 1 + sum(check(*path, name) for name in re.findall(r"^  (\S+)", inner, re.MULTILINE))

    assert check() > 40


def test_the_installed_docs_link_only_to_what_is_installed(installed):
    docs = installed / "share/doc/wattmark"
    links = [
        page.parent / target
        for page in docs.rglob("*.md")
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 50
    assert [str(link.relative_to(docs)) for link in links if not link.exists()] == []


def test_each_library_of_the_dashboard_has_its_notice(installed):
    locked = json.loads((ROOT / "web/package-lock.json").read_text())["packages"]
    shipped = {
        Path(path).name for path, entry in locked.items() if path and "esbuild" not in path and not entry.get("dev")
    }
    notices = {path.parent.name for path in installed.glob("share/doc/wattmark/third-party/*/LICENSE*")}
    assert notices == shipped


def test_the_deb_holds_everything_and_depends_on_what_is_loaded_later(packages, tmp_path):
    [deb] = packages.glob(f"wattmark_{VERSION}_*.deb")
    depends = set(re.findall(r"(?:^|, )([^ ,\n]+)", output("dpkg-deb", "--field", deb, "Depends")))
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cpp"))
    loaded = {name + version for name, version in re.findall(r'dlopen\("(lib[\w-]+)\.so\.(\d+)"', sources)}
    assert loaded - depends == {"libnvidia-ml1"}  # That comes with the driver.
    assert {"libc6", "libsqlite3-0", "ca-certificates", "tzdata"} <= depends

    output("dpkg-deb", "--extract", deb, tmp_path)
    assert (tmp_path / "usr/share/doc/wattmark/LICENSE").readlink().name == "Apache-2.0"
    assert_sweeps(tmp_path / "usr/bin/wattmark", tmp_path / "usr", tmp_path)
    for name in ("bash-completion/completions/wattmark", "zsh/vendor-completions/_wattmark", "man/man1/wattmark.1.gz"):
        assert (tmp_path / "usr/share" / name).is_file()


def test_the_tarball_takes_only_glibc_from_the_system(portable, tmp_path):
    prefix = portable.resolve().parents[1]
    libraries = re.findall(r"(\S+) => (\S+)", output(portable, env={"LD_TRACE_LOADED_OBJECTS": "1"}))
    assert {name for name, path in libraries if not path.startswith(str(prefix))} == {"libc.so.6", "libm.so.6"}
    assert_sweeps(portable, prefix, tmp_path)
    assert (prefix / "share/doc/wattmark/third-party/libssl-dev/copyright").is_file()


def test_the_check_of_portability_refuses_the_ordinary_binary(packages, tmp_path):
    def refusal(program):
        script = f'source scripts/lib/common.sh; source scripts/lib/tarball.sh; (check_portable "{program}") 2>&1'
        return output("bash", "-c", script, cwd=ROOT, statuses=(1,))

    assert "libstdc++.so.6" in refusal(BINARY)
    source = "#include <cstdlib>\nint main() { return arc4random(); }"
    output("g++", "-x", "c++", "-", "-Wl,--as-needed", "-o", tmp_path / "newer", input=source)
    assert "needs glibc 2.36 for: arc4random" in refusal(tmp_path / "newer")


def test_the_tarball_loads_nvml(portable, wattmark, machine):
    machine.nvml(250.5)
    flags = ["--collector", "nvml", "--duration", 0.2, "--interval", 0.05, "--json"]
    digest = json.loads(output(portable, "telemetry", "record", *flags, cwd=wattmark.folder, env=wattmark.env))
    assert [gpu["power_w"]["mean"] for gpu in digest["gpus"]] == [250.5]


def test_the_tarball_unpacks_zips_and_reports_errors(portable, tmp_path):
    log = "timestamp, index, power.draw [W]\n2026/01/01 00:00:00.000, 0, 100 W\n2026/01/01 00:00:01.000, 0, 100 W\n"
    with zipfile.ZipFile(tmp_path / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gpu_metrics.csv", log)
    assert json.loads(output(portable, "ingest", "logs.zip", "--json", cwd=tmp_path))["files"] == {"power_log": 1}
    output(portable, "run", "absent.yaml", cwd=tmp_path, statuses=(2,))  # By way of the unwinder.


def test_the_tarball_ignores_a_configuration_for_another_openssl(portable, scripted, tmp_path):
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    output(*request.split(), "-out", "ca.pem", "-keyout", "key.pem", cwd=tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    # As on a machine in FIPS mode, whose provider the tarball's OpenSSL lacks.
    (tmp_path / "fips.cnf").write_text("openssl_conf=a\n[a]\nalg_section=b\n[b]\ndefault_properties=fips=yes\n")
    env = {"OPENSSL_CONF": "fips.cnf", "SSL_CERT_FILE": "ca.pem"}
    command = scripted(tls=context).command("--request-count 2 --json")
    result = json.loads(output(portable, *command, cwd=tmp_path, env=env, statuses=(0, 1)))
    assert result["requests"]["completed"] == 2

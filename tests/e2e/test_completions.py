"""What Tab offers, from the program and through each real shell."""

import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "packaging/completions"
# Each prints the words of the line that Tab has completed. `wattmark` is a function that still answers Tab.
POSIX = 'wattmark() { case $1 in __*) command wattmark "$@";; *) echo; printf \'<%s>\' "$@"; echo;; esac; }\n'
SETUPS = {
    "bash": (["--norc", "-i"], f"source {SCRIPTS}/wattmark.bash\n{POSIX}"),
    "zsh": (["-f", "-i"], f"fpath=(../functions $fpath); autoload compinit; compinit -u -D\n{POSIX}"),
}
LINES = [
    ("wattmark teleme\t dige\t", ["telemetry", "digest"]),
    ("wattmark run --dry\t", ["run", "--dry-run"]),
    ("wattmark run --launcher sl\t", ["run", "--launcher", "slurm"]),
    ("wattmark run --launcher=sl\t", ["run", "--launcher=slurm"]),
    ("wattmark run --json my\t", ["run", "--json", "my sweep.yaml"]),
    ("wattmark run --db=my\t", ["run", "--db=my sweep.yaml"]),
]


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["exp"], ["words", "export", "export-site"]),
        (["db", "back"], ["words", "backup", "backfill"]),
        (["load", "--no-st"], ["words", "--no-stream"]),
        (["run", "--launcher", ""], ["words", "local", "slurm"]),
        (["run", "--suite", ""], ["words"]),
        (["run", "--suite", "--launcher", "--dr"], ["words", "--dry-run"]),
        (["run", "--db", ""], ["files"]),
        (["run", "--resume", ""], ["files"]),
        (["telemetry", "record", "--", "-"], ["files"]),
        (["_"], ["words"]),
    ],
)
def test_what_fits_is_offered(wattmark, words, offers):
    assert [line.split("\t")[0] for line in wattmark.run("__complete", *words).stdout.splitlines()] == offers


@pytest.fixture
def shell_options(wattmark, shell):
    if not shutil.which(shell):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{shell} is not installed")
    for folder in ("functions", "bin", "work"):
        (wattmark.folder / folder).mkdir()
    shutil.copy(SCRIPTS / "wattmark.zsh", wattmark.folder / "functions/_wattmark")
    (wattmark.folder / "bin/wattmark").symlink_to(wattmark.binary)
    (wattmark.folder / "work/my sweep.yaml").touch()
    env = {"PATH": f"{wattmark.folder}/bin:{os.environ['PATH']}", "HOME": str(wattmark.folder), "TERM": "dumb"}
    return {"cwd": wattmark.folder / "work", "env": env}


@pytest.mark.parametrize("shell", SETUPS)
def test_tab_completes_in_a_terminal(shell, shell_options):
    flags, setup = SETUPS[shell]
    # The line editor must be reading before a Tab is typed, and a prompt says that it is.
    (shell_options["cwd"] / "../setup").write_text(setup + "PS1='ready: '\n")
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", shell, *flags]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, **shell_options) as process:

        def enter(line):
            os.write(ours, f"{line}\n".encode())
            shown = b""
            while b"ready: " not in shown.rpartition(b"\n")[2] or b"\n" not in shown:
                assert select.select([ours], [], [], 60)[0], shown
                shown += os.read(ours, 4096)
            return shown.decode()

        try:
            enter("source ../setup")
            for line, words in LINES:
                assert "".join(f"<{word}>" for word in words) + "\r\n" in enter(line)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize("shell", ["fish"])
def test_fish_completes(shell, shell_options):
    lines = [line.replace("teleme\t", "telemetry").rstrip("\t") for line, _ in LINES]
    script = f"source {SCRIPTS}/wattmark.fish; for line in $argv; complete -C $line; end"
    shown = subprocess.check_output([shell, "--no-config", "-c", script, *lines], text=True, **shell_options)
    assert [line.split("\t")[0] for line in shown.splitlines()] == [words[-1] for _, words in LINES]

"""What a binary offers to programs: its flags, JSON keys and routes, and the store that it writes.

To pin a release, copy inputs/, writing.txt and reading.txt of the last one to tests/releases/VERSION, add what is new
to them, and run: python tests/e2e/release_surface.py build/release/wattmark tests/releases/VERSION
"""

import gzip
import hashlib
import json
import re
import shlex
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

KINDS = {bool: "bool", int: "number", float: "number", str: "text", list: "list", dict: "object", type(None): "null"}


def lines_of(path):
    return [line for line in path.read_text().splitlines() if line and not line.startswith("#")]


def flags_of(wattmark, command=()):
    """By command, each spelling of each flag, and each word that a flag chooses from as --flag=word."""
    page = wattmark.run(*command, "--help").stdout
    options, _, subcommands = page.partition("\nSubcommands:\n")
    flags = set()
    for names, value in re.findall(r"^  (-\S+)(?: (\S+))?", options, re.MULTILINE):
        flags.update(names.split(","))
        if re.fullmatch(r"[a-z][\w.-]*(\|[\w.-]+)+", value):
            flags.update(f"{names.split(',')[-1]}={word}" for word in value.split("|"))
    found = {" ".join(("wattmark", *command)): sorted(flags)}
    for name in re.findall(r"^  ([a-z][\w-]*)", subcommands, re.MULTILINE):
        found |= flags_of(wattmark, (*command, name))
    return found


def keys_of(value, path="$"):
    """Each as "path kind". A key that is not snake_case is somebody's data, such as a server's metric."""
    keys = {f"{path} {KINDS[type(value)]}"}
    if isinstance(value, list):
        for item in value:
            keys |= keys_of(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            if re.fullmatch(r"[a-z][a-z0-9_]*", key):
                keys |= keys_of(item, f"{path}.{key}")
    return keys


def lost_keys(pinned, value, may_be_absent=False):
    """A figure may since have become known. With `may_be_absent`, one may also be null, or its list empty."""
    keys = keys_of(value)
    paths = {key.split()[0] for key in keys}
    hollow = {key.split()[0] for key in keys if key.endswith(" null")}
    hollow |= {f"{key.split()[0]}[]" for key in keys if key.endswith(" list")} - paths

    def is_kept(key):
        path, kind = key.split()
        excused = may_be_absent and any(re.match(re.escape(part) + r"($|[.\[])", path) for part in hollow)
        excused |= may_be_absent and ".absent." in path  # The reason goes when the figure comes.
        return key in keys or (kind == "null" and path in paths) or excused

    return [key for key in pinned if key not in keys and not is_kept(key)]


def answer_of(wattmark, line, mock=None):
    if line.startswith("serve /"):
        return fetch(wattmark.listen("serve"), line.split()[1])[1]
    # A busy machine may make a run invalid, which is exit status 1 with the same keys.
    done = wattmark.run(*(mock if word == "MOCK" else word for word in shlex.split(line)), status=None)
    assert done.returncode in ((0, 1) if mock else (0,)) and done.stdout, f"{line}\n{done.stderr}"
    return list(map(json.loads, done.stdout.splitlines())) if line.startswith("export") else json.loads(done.stdout)


def fetch(url, target):
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("GET", target)
        reply = connection.getresponse()
        body = reply.read()
        return reply.status, json.loads(body) if "json" in reply.headers.get("Content-Type", "") else None


def parameters_of(document):
    def resolved(node):
        return document["components"]["parameters"][node["$ref"].split("/")[-1]] if "$ref" in node else node

    def names(operation):
        return {each["name"]: bool(each.get("required")) for each in map(resolved, operation.get("parameters", []))}

    return {path: names(item["get"]) for path, item in document["paths"].items()}


def digest_of(rows, columns):
    return hashlib.sha256(json.dumps([[row[name] for name in columns] for row in rows]).encode()).hexdigest()


def start_services(wattmark):
    """The URL of each program that has routes. The router has a worker by then."""
    mock = wattmark.mock()
    mesh = wattmark.listen("mesh", "--worker-urls", mock, "--prometheus-port", 0)
    while fetch(mesh, "/readiness")[0] != 200:
        pass
    return {"serve": wattmark.listen("serve"), "mock": mock, "mesh": mesh}


def restore(release, folder):
    shutil.copytree(release / "inputs", folder, dirs_exist_ok=True)
    with closing(sqlite3.connect(folder / "wattmark.db")) as store:
        store.executescript((release / "store.sql").read_text())


def dump(wattmark):
    with closing(sqlite3.connect(wattmark.folder / "wattmark.db")) as store:
        marks = [
            f"PRAGMA {name} = {store.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        ]
        text = "\n".join([*marks, *store.iterdump(), ""])
    return text.replace(str(wattmark.binary), "wattmark").replace(str(wattmark.folder), ".")


def pin(release, wattmark_in):
    writer, reader = wattmark_in("writing"), wattmark_in("reading")
    shutil.copytree(release / "inputs", writer.folder, dirs_exist_ok=True)
    mock = writer.mock("--ttft-ms", 10, "--itl-ms", 10)
    surface = {"flags": flags_of(writer), "reading": {}, "routes": {}, "tables": {}}
    surface["writing"] = {
        line: sorted(keys_of(answer_of(writer, line, mock))) for line in lines_of(release / "writing.txt")
    }
    (release / "store.sql").write_text(dump(writer))

    restore(release, reader.folder)
    urls = start_services(reader)
    for line in lines_of(release / "reading.txt"):
        program, target = line.split(maxsplit=1)
        if target.startswith("/"):
            status, body = fetch(urls[program], target)
            assert status == 200, (line, body)
            surface["routes"][line] = sorted(keys_of(body)) if body is not None else []
            continue
        answer = answer_of(reader, line)
        surface["reading"][line] = sorted(keys_of(answer))
        if program == "export":
            surface["tables"][line] = {"columns": list(answer[0]), "sha256": digest_of(answer, answer[0])}
    surface["parameters"] = parameters_of(fetch(urls["serve"], "/api/v1/openapi.json")[1])
    unasked = [
        path
        for path in surface["parameters"]
        if not any(
            re.match(f"serve /api/v1{re.sub(r'{.+?}', '[^/]+', path)}($|[?])", line)
            for line in surface["routes"] | surface["writing"]
        )
    ]
    assert unasked == ["/openapi.json"], f"reading.txt lacks a request for: {unasked}"
    (release / "surface.json.gz").write_bytes(gzip.compress(json.dumps(surface, indent=0).encode(), mtime=0))


def main():
    sys.path.insert(0, str(Path(__file__).parents[1]))
    sys.path.insert(0, str(Path(__file__).parent))
    import conftest

    conftest.BINARY = Path(sys.argv[1]).resolve()
    programs = []
    with tempfile.TemporaryDirectory() as scratch:

        def wattmark_in(name):
            Path(scratch, name).mkdir()
            programs.append(conftest.Wattmark(Path(scratch, name)))
            return programs[-1]

        try:
            pin(Path(sys.argv[2]), wattmark_in)
        finally:
            for process in (process for program in programs for process in program.started):
                process.terminate()
                process.wait()


if __name__ == "__main__":
    main()

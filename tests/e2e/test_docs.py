"""Runs the manual, checks every other command in the docs against --help, and follows every link.

Each chapter's `sh` blocks run in order, in a folder of its own. In a page's source:

    <!-- not run: WHY -->    before a block that a test cannot run
    <!-- exact output -->    before a block whose lines the commands above it must print
    # NAME.yaml              as the first line of a block that is a file
    # exits 1 ...            after a gate that may not hold

Port 8000 is the reader's server, for which a mock stands in. Whatever else listens gets a free port, and any other
address fails the test. To be quick, a flag's number and a matrix's repeats are cut to those in `MOST`, and each point
of a matrix to `SHORT_POINTS`.
"""

import json
import re
import shlex
import shutil
from typing import NamedTuple

import compared_results
import plan_rows
import pytest
import rig_ingest
from conftest import ROOT
from release_surface import fetch, flags_of
from rig_sweep import wait_until

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MOST = {"--duration": 0.2, "--repeats": 2, "--osl": 4, "--random-output-len": 4, "--max-concurrency": 4}
MOST |= {"--request-count": 8, "--num-prompts": 8}
SHORT_POINTS = ["--duration", "0.05", "--set", "osl=2"]
# The verdicts that a busy machine can cause.
BUSY = {"client_bound", "no_requests", "no_completions", "mostly_unfinished"}
FENCE = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ADDRESS = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):(\d+)")


class Block(NamedTuple):
    mark: str
    language: str
    text: str

    def lines(self):
        return [line.strip() for line in self.text.replace("\\\n", " ").splitlines() if line.strip()]


def blocks_of(page):
    return [Block(*found) for found in FENCE.findall(page.read_text())]


def prose_of(page):
    return FENCE.sub("", page.read_text())


def is_run(block):
    return block.language == "sh" and not block.mark.startswith("not run: ")


CHAPTERS = [page for page in PAGES if page.parent.name == "manual" and any(map(is_run, blocks_of(page)))]


def give_the_readers_own_files(folder):
    """What the manual supposes that its reader has."""

    def write(name, *documents):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(json.dumps(document) + "\n" for document in documents))

    def night(day):
        rate = (5200 if day < 18 else 4700) * compared_results.WOBBLE[day % 5]
        return [compared_results.throughput("llama-70b", rate)]

    shutil.copytree(ROOT / "examples", folder / "examples")
    compared_results.write_history(folder / "data.js", 30, night)
    write("trace.jsonl", *({"timestamp": 40 * n, "input_length": 100, "output_length": 4} for n in range(3)))
    write("results/result.json", rig_ingest.bench())
    curve = ((30, 9000), (55, 6000), (90, 2000))
    write("benchmarks.json", [plan_rows.row(x, y, hw=hw, p99_ttft=2) for x, y in curve for hw in ("b200", "gb200")])
    write("opened.json", {"action": "opened", "pull_request": {"draft": False, "base": {"ref": "main"}}})
    for name in ("test", "train"):
        write(f"gsm8k/{name}.jsonl", *({"question": f"{name} {n} + 1?", "answer": f"#### {n + 1}"} for n in range(6)))


class Reader:
    """Types a chapter's commands."""

    def __init__(self, wattmark):
        self.wattmark = wattmark
        self.ports = {"8000": wattmark.mock("--ttft-ms", 10, "--itl-ms", 2).rpartition(":")[2]}
        self.was_busy = False

    def readdressed(self, text):
        assert not re.search(r"://|\w:\d{4}", ADDRESS.sub("", text)), f"an address that the test cannot replace: {text}"
        return ADDRESS.sub(lambda found: f"http://127.0.0.1:{self.ports[found[1]]}", text)

    def words_of(self, line):
        program, *words = shlex.split(line, comments=True)
        assert program == "wattmark", f"mark its block as not run: {line}"
        if words[0] in ("profile", "bench"):
            assert ADDRESS.search(line), f"it would go to its default address: {line}"
        words = [self.readdressed(word) for word in words]
        for at, word in enumerate(words):
            if word in MOST and float(words[at + 1]) > MOST[word]:
                words[at + 1] = str(MOST[word])
            if word == "--prefill":
                words[at + 2] = self.ports[words[at + 2]]
        return words + SHORT_POINTS if words[0] == "run" else words

    def listen(self, words):
        asked = {}
        for flag in ("--port", "--bootstrap-port"):
            if flag in words:
                at = words.index(flag)
                asked[flag] = words[at + 1]
                del words[at : at + 2]
        metrics = ["--prometheus-port", 0] if words[0] == "mesh" else []
        greeting = self.wattmark.start(*words, "--port", 0, *metrics).stdout.readline()
        assert "http://" in greeting, f"{words} did not start"
        url = greeting.split()[-1].rstrip("/")
        for flag, port in asked.items():
            self.ports[port] = re.search(r":(\d+)$" if flag == "--port" else r"bootstrap port (\d+)", greeting)[1]
        route = {"mock": "/health", "mesh": "/readiness", "serve": "/api/v1/report"}[words[0]]
        wait_until(lambda: fetch(url, route)[0] == 200, route, 60)

    def machine_was_busy(self, words):
        """From then on a result is missing, so later commands may fail for want of it."""
        store = words[words.index("--db") + 1] if "--db" in words else "wattmark.db"
        points = self.wattmark.json("report", "--db", store)["points"]
        reasons = {reason.partition(":")[0] for point in points for reason in point["verdict"]["reasons"]}
        assert reasons <= BUSY
        self.was_busy |= bool(reasons)
        return self.was_busy

    def type(self, line):
        words = self.words_of(line)
        if words[-1] == "&":
            self.listen(words[:-1])
            return ""
        words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
        done = self.wattmark.run(*words, status=None)
        gate_shut = done.returncode == 1 and "# exits 1" in line and done.stdout
        passed = done.returncode == 0 or gate_shut or (done.returncode == 1 and self.machine_was_busy(words))
        assert passed, f"{line}\nexit {done.returncode}\n{done.stdout}\n{done.stderr}"
        if target:
            (self.wattmark.folder / target).write_text(done.stdout)
        return done.stdout


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda page: page.stem)
def test_a_chapter_works_as_typed(chapter, wattmark, machine, git, request):
    folder = wattmark.folder
    machine.nvml(700, 700)
    if "--launcher slurm" in chapter.read_text():
        request.getfixturevalue("slurm")
    give_the_readers_own_files(folder)
    wattmark.env |= {
        "DOCKER_HOST": f"unix://{folder}/no-docker",
        "HF_HOME": str(folder / "cache"),
        "HF_HUB_OFFLINE": "1",
        "WATTMARK_GSM8K_DATA": str(folder / "gsm8k/test.jsonl"),
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    reader, printed = Reader(wattmark), ""
    for block in blocks_of(chapter):
        if is_run(block):
            printed = "".join(map(reader.type, block.lines()))
        elif name := re.match(r"# (\S+\.yaml)\n", block.text):
            text = re.sub(r"repeats: \d+", f"repeats: {MOST['--repeats']}", block.text)
            (folder / name[1]).write_text(reader.readdressed(text))
        elif block.mark == "exact output":
            assert block.text in printed


def commands_of(page):
    """In blocks, workflow steps and running text, each as its words after `wattmark`."""
    texts = [line for block in blocks_of(page) if block.language in ("sh", "yaml") for line in block.lines()]
    texts += re.findall(r"`([^`]+)`", prose_of(page))
    for text in texts:
        if found := re.match(r"(?:- run: |srun )?wattmark\s(.*?)(\s(#|\||--)\s.*)?$", text, re.DOTALL):
            yield found[1].split()


def test_every_command_has_the_flags_that_the_docs_give_it(wattmark):
    offered, checked, unknown = flags_of(wattmark), 0, []
    for page in PAGES:
        for words in commands_of(page):
            command = "wattmark"
            while words and f"{command} {words[0]}" in offered:
                command += f" {words.pop(0)}"
            has_subcommands = any(name.startswith(f"{command} ") for name in offered)
            wrong = [word for word in words[:1] if has_subcommands and word[0].isalpha()]
            for flag, value in zip(words, [*words[1:], ""], strict=False):
                if not re.match(r"--?[a-zA-Z]", flag):
                    continue
                checked += 1
                choices = [name.partition("=")[2] for name in offered[command] if name.startswith(f"{flag}=")]
                if flag not in offered[command] or (
                    choices and re.fullmatch(r"[a-z][\w.-]*", value) and value not in choices
                ):
                    wrong.append(flag)
            unknown += [(page.name, command, word) for word in wrong]
    assert checked > 200 and unknown == []


def anchors_of(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def links_of(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_one_place():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchors_of(target).count(anchor) != 1)
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert len(CHAPTERS) >= 8 and set(others) - {target for target, _ in links_of(readme)} == set()


def test_the_files_that_the_docs_name_are_there():
    named = {
        name
        for page in PAGES
        for name in re.findall(r"`((?:src|tests|web|bench|scripts|docs|examples)/[\w./-]*)", prose_of(page))
        if not re.search("[A-Z]", name)
    }
    assert len(named) > 30 and sorted(name for name in named if not (ROOT / name).exists()) == []

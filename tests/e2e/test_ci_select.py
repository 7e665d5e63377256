"""`wattmark ci select` with the example's rules."""

import json
import random
import re
from pathlib import Path

import pytest

RULES = Path(__file__).resolve().parents[2] / "examples/github/ci-rules.yaml"
CORE, MESH, PLUGIN = "atom/config.py", "atom/mesh/a.rs", "atom/plugin/vllm/a.py"
CATALOG = ".github/benchmark/models_accuracy.json"
PRE, MESH_JOBS, HEAVY = {"pre"}, {"accuracy", "mocker", "benchmark"}, {"atom", "vllm", "sglang"}
SCHEDULE, MANUAL = {"schedule": "0 16 * * *"}, {"inputs": None, "ref": "refs/heads/topic"}


def request(action="opened", *labels, base="main", commits=("", ""), **fields):
    fields |= {"base": {"ref": base, "sha": commits[0]}, "head": {"sha": commits[1]}}
    return {"action": action, "pull_request": fields | {"labels": [{"name": label} for label in labels]}}


def review(state, *labels, action="submitted", **fields):
    return request(action, *labels, **fields) | {"review": {"state": state}}


def push(ref="refs/heads/main", before="", after=""):
    return {"ref": ref, "before": before, "after": after}


@pytest.fixture
def select(wattmark):
    wattmark.env = {name: value for name, value in wattmark.env.items() if not name.startswith("GITHUB_")}
    model = {"model_path": "org/m", "env_vars": "", "runner": "gpu", "accuracy_threshold": 0.5}
    catalog = wattmark.folder / CATALOG
    catalog.parent.mkdir(parents=True)
    catalog.write_text(json.dumps([model | {"model_name": n, "test_level": n} for n in ("nightly", "pr", "main")]))

    def run(event, *flags, paths=(), rules=RULES, check="success", **options):
        (wattmark.folder / "event.json").write_text(event if isinstance(event, str) else json.dumps(event))
        given = [f"--path={path}" for path in paths]
        return wattmark.run(
            "ci", "select", "--rules", rules, "--event", "event.json", "--check", check, *given, *flags, **options
        )

    return run


def jobs_of(done):
    return {job["name"]: job for job in json.loads(done.stdout)["jobs"]}


def running(done):
    return set(json.loads(done.stdout)["run"])


@pytest.mark.parametrize(
    ("event", "paths", "flags", "runs", "models"),
    [
        (request(), [CORE], [], PRE, 0),
        (request(), ["README.md"], [], set(), 0),
        (request(), [MESH], [], PRE | MESH_JOBS, 1),
        (request(draft=True), [MESH], [], PRE, 0),
        (request("labeled", "ci:vllm", draft=True), [CORE], [], {"vllm"}, 0),
        (request("labeled", "ci:full"), [MESH], [], set(), 0),
        (review("approved"), [CORE], [], HEAVY, 0),
        (review("approved"), [PLUGIN], [], {"vllm"}, 0),
        (request("synchronize"), [MESH, CORE], ["--approved"], PRE | MESH_JOBS | HEAVY, 1),
        (push(), [MESH], [], PRE | {"atom"} | MESH_JOBS, 2),
        (SCHEDULE, ["README.md"], [], PRE | {"atom"} | MESH_JOBS, 4),
        (MANUAL, [], [], PRE | {"atom"} | MESH_JOBS, 4),
        (push(), ["README.md"], [], PRE | {"atom"}, 0),
        (push(), [CATALOG], [], PRE | {"atom", "accuracy"}, 2),
        (push("refs/heads/topic"), [MESH], [], set(), 0),
        (push("refs/tags/main"), [MESH], [], set(), 0),
        (review("approved", "ci:full"), [MESH], [], set(), 0),
        (request("edited", "ci:full"), [CORE], [], set(), 0),
        (request("reopened", "ci:atom", "CI:SGLang"), [CORE], [], PRE | {"atom", "sglang"}, 0),
        (request(), ["atom/plugin/other/a.py"], ["--approved"], PRE, 0),
        (request(), ["atom/plugin/common.py"], ["--approved"], PRE | HEAVY, 0),
        (request(), ["atom/mesh/README.md", "docs/a.py", "LICENSE", ".gitignore"], ["--approved"], set(), 0),
        (request(), [".github/workflows/atomesh-x.yaml"], ["--approved"], PRE | MESH_JOBS, 1),
        (request(), [], ["--approved", "--paths-unknown"], PRE | MESH_JOBS | HEAVY, 1),
    ],
)
def test_an_event_and_its_paths_select_the_jobs(select, event, paths, flags, runs, models):
    done = select(event, "--json", *flags, paths=paths)
    assert running(done) == runs
    assert len(jobs_of(done)["accuracy"]["models"]) == models


@pytest.mark.parametrize(
    ("event", "flags", "runs", "reason"),
    [
        (request("closed", "ci:full"), [], set(), "closed"),
        (request("synchronize", state="closed"), [], set(), "closed"),
        (request("opened", "ci:full", base="release"), [], set(), "'release', not 'main'"),
        (review("commented", "ci:full"), ["--approved"], set(), "does not approve"),
        (review("approved", action="dismissed"), [], set(), "does not approve"),
        (request("synchronize", "ci:full"), [], PRE | MESH_JOBS | HEAVY, "label ci:full"),
        (request("synchronize", "ci:full", draft=True), [], PRE | HEAVY, "label ci:full"),
        (request("synchronize", draft=True), ["--approved"], PRE, "draft"),
        (review("approved", draft=True), [], set(), "draft"),
        (request("ready_for_review"), ["--approved"], PRE | MESH_JOBS | HEAVY, "approved"),
        (request("ready_for_review"), [], PRE | MESH_JOBS, "needs an approval"),
    ],
)
def test_the_first_rule_that_fits_a_pull_request_decides(select, event, flags, runs, reason):
    done = select(event, "--json", *flags, paths=[MESH, CORE])
    assert running(done) == runs
    assert reason in jobs_of(done)["atom"]["reason"]


@pytest.mark.parametrize(
    ("event", "check", "decision"),
    [
        (request("opened", "ci:full"), "pending", "wait"),
        (request("opened", "ci:full"), "failure", "skip"),
        (SCHEDULE, "cancelled", "skip"),
        (MANUAL, "failure", "run"),
    ],
)
def test_heavy_jobs_and_accuracy_wait_for_the_check(select, event, check, decision):
    jobs = jobs_of(select(event, "--json", paths=[MESH, CORE], check=check))
    assert [jobs[name]["decision"] for name in ("atom", "accuracy", "mocker")] == [decision, decision, "run"]


def test_levels_add_up_and_the_benchmark_has_gpus_only_at_night(select):
    pushed, nightly = (jobs_of(select(event, "--json", paths=[MESH])) for event in (push(), SCHEDULE))
    assert [model["name"] for model in pushed["atom"]["models"]] == ["pr", "main"]
    assert [tuple(model.values()) for model in nightly["accuracy"]["models"]] == [
        ("Meta-Llama-3-8B-Instruct", "pr", 0.73, 0.75, "completions", 256),
        ("DeepSeek-R1-0528", "main", 0.94, 0.9553, "completions", 256),
        ("DeepSeek-V4-Pro MTP", "nightly", 0.94, 0.96, "completions", 256),
        ("gpt-oss-120b", "nightly", 0.87, 0.9, "chat", 2048),
    ]
    assert (pushed["benchmark"]["gpus"], nightly["benchmark"]["gpus"]) == (False, True)
    assert nightly["accuracy"]["env"] == {"USE_ATOMESH_ENTRYPOINTS": "1"}


@pytest.mark.parametrize(
    ("reviews", "approved"),
    [([], False), ([{"state": "DISMISSED"}], False), ([[{"state": "COMMENTED"}], [{"state": "APPROVED"}]], True)],
)
def test_an_earlier_approval_counts_unless_it_was_dismissed(wattmark, select, reviews, approved):
    (wattmark.folder / "reviews.json").write_text(json.dumps(reviews))
    assert (
        "atom" in running(select(request("synchronize"), "--json", "--reviews", "reviews.json", paths=[CORE]))
    ) == approved


def test_git_gives_a_pull_requests_paths_from_the_merge_base_and_all_of_them(select, git):
    base = git.commit("on main meanwhile", CORE)
    git("checkout", "-q", "-b", "topic", git.first)
    docs = [f"docs/{number}.txt" for number in range(300)]
    for path in docs:
        (git.checkout / path).parent.mkdir(exist_ok=True)
        (git.checkout / path).touch()
    git("add", "docs")
    head = git.commit("topic", "atom/mesh/zé\n.rs")
    done = select(request(commits=(base, head)), "--json", "--approved")
    assert (running(done), json.loads(done.stdout)["changed_paths"]) == (PRE | MESH_JOBS, 301)

    git("mv", "atom/mesh/zé\n.rs", "docs/moved.md")
    assert running(select(push(before=head, after=git.commit("move")), "--json")) >= MESH_JOBS
    for before in ("0" * 40, "1" * 40, "--output=written"):
        done = select(push(before=before, after=base), "--json")
        assert running(done) == PRE | {"atom"} | MESH_JOBS
        assert "the changed paths are unknown" in done.stderr


@pytest.mark.parametrize(
    ("content", "runs"),
    [
        (b'README.md\n"docs/caf\\303\\251.txt"\n', set()),
        (f"\r\n./{MESH}\r\n".encode("utf-16"), PRE | MESH_JOBS),
        (b"\n", PRE | MESH_JOBS | HEAVY),
    ],
)
def test_a_list_of_paths_is_read_as_it_was_saved(wattmark, select, content, runs):
    (wattmark.folder / "paths").write_bytes(content)
    assert running(select(request(), "--json", "--approved", "--paths", "paths")) == runs


def test_names_stay_text_in_the_log_and_the_outputs(wattmark, select):
    awkward = "x\natom=run\r::error::$(touch made) ##[error]"
    (wattmark.folder / "output").write_text("earlier=1\n")
    for event, path in ((request(base=awkward, title=awkward), CORE), (request(), f"atom/mesh/{awkward}")):
        text = select(event, paths=[path], env={"GITHUB_OUTPUT": "output"}).stdout
        assert "$(touch made)" in text
        assert not re.search(r"^\s*::|##\[", text, re.MULTILINE)
    lines = (wattmark.folder / "output").read_text().splitlines()
    outputs = dict(line.split("=", 1) for line in lines)
    assert len(lines) == 2 * len(outputs) - 1
    assert [outputs[key] for key in ("earlier", "level", "atom", "accuracy")] == ["1", "pr", "skip", "run"]
    assert json.loads(outputs["accuracy_models"])[0]["threshold"] == 0.73


def matching(wattmark, select, filters, path):
    """Which of the lists of patterns match the path."""
    rules = wattmark.folder / "rules.yaml"
    jobs = {f"j{number}": {"paths": patterns} for number, patterns in enumerate(filters)}
    rules.write_text(json.dumps({"jobs": jobs}, ensure_ascii=False))
    runs = running(select(push(), "--json", paths=[path], rules=rules))
    return [name in runs for name in jobs]


@pytest.mark.parametrize(
    ("path", "match", "miss"),
    [
        ("page.js", ["*", "*.jsx?", "**/page.js", "**.js", "[o-q]age.js"], ["*.j", "pag?.js", "/page.js", "Page.js"]),
        ("docs/a/b.md", ["docs/**", "docs/**/*.md", "**/a/**", "docs/**/a/*"], ["docs/*", "*.md", "**/ocs/**"]),
        ("v10/c++é", ["v[0-9]+/c\\++é+", "v[1-2]0/*éé?"], ["v[0-9]/*", "v10/c+é"]),
        ("a.md", [["*.md", "!a.md", "a*"], ["*", "!b.md"]], [["*.md", "!a.md"]]),
        ("a" * 4000, ["*a" * 400], ["*a" * 400 + "b", "**a+" * 200 + "b"]),
    ],
    ids=["file", "folders", "repeats", "exclusions", "no-backtracking"],
)
def test_patterns_follow_githubs_rules(wattmark, select, path, match, miss):
    assert matching(wattmark, select, match + miss, path) == [True] * len(match) + [False] * len(miss)


def test_random_patterns_agree_with_regular_expressions(wattmark, select):
    pieces = {"a": "a", "b": "b", "/b": "/b", "a?": "a?", "b+": "b+", "[a-b]+": "[ab]+"}
    pieces |= {"*a": "[^/]*a", "**b": ".*b", "**/a": "(.*/)?a", "\\*": r"\*"}
    chance = random.Random(9)
    patterns = [chance.choices(list(pieces), k=chance.randint(1, 4)) for _ in range(256)]
    for path in ("a", "ab", "a/b", "aa/bb", "b/a/a", "a/b/ab", "*a"):
        expected = [bool(re.fullmatch("".join(map(pieces.get, pattern)), path)) for pattern in patterns]
        assert any(expected)
        assert matching(wattmark, select, ["".join(pattern) for pattern in patterns], path) == expected


@pytest.mark.parametrize(
    ("event", "rules", "message"),
    [
        ("", None, "event.json: error: the file is empty"),
        ('{\n"action": }', None, "event.json:2: error: not valid JSON"),
        ([], None, "must be a JSON object"),
        ({}, None, "--event-name"),
        ({"action": "completed", "workflow": {}, "workflow_run": {}}, None, "--event-name"),
        ({"pull_request": {}}, None, "no 'pull_request.base.ref'"),
        (push(), "", "no 'jobs'"),
        (push(), "jobs:\n  a:\n    path: x", "rules.yaml:3: error: unknown key 'path'"),
        (push(), "jobs:\n  a:\n    paths: [c++]", "rules.yaml:3: error: in 'c++': '+' has no character"),
        (push(), "jobs: {a: {paths: ['[z-a]']}}", "a class must hold"),
        (push(), "jobs: {a: {paths: ['!x']}}", "matches no path"),
        (push(), "jobs: {'a=b': {}}", "cannot be named"),
        (push(), "jobs: {a: {catalog: event.json}}", "event.json"),
    ],
)
def test_bad_input_names_its_cause(wattmark, select, event, rules, message):
    (wattmark.folder / "rules.yaml").write_text(rules or "")
    assert message in select(event, paths=[CORE], rules=RULES if rules is None else "rules.yaml", status=2).stderr


def test_the_examples_accuracy_matrix_has_a_case_for_each_model(wattmark, select):
    models = jobs_of(select(SCHEDULE, "--json"))["accuracy"]["models"]
    cases = wattmark.json("matrix", RULES.with_name("accuracy-matrix.yaml"))["cases"]
    assert [case["name"] for case in cases] == [model["name"] for model in models]


def test_rules_for_another_branch_than_the_repositorys_are_pointed_out(select):
    event = push("refs/heads/master") | {"repository": {"default_branch": "master"}}
    assert "the repository's default is 'master'" in select(event, paths=[CORE]).stderr

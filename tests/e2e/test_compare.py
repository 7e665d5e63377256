"""`wattmark compare`: verdicts, the gate, rolling baselines and histories; and repeats in `report`."""

import csv
import io
import json
import math
import statistics

import pytest
from answering_server import question_of
from compared_results import WOBBLE, commit, printed, repeats, throughput, write_history
from rig_ingest import bench

GATE = "--fail-on-regression"
NOISY = (0.9, 1.1, 1, 0.92, 1.08)
OPEN_LOOP = {"pressure": {"loop": "open", "requests_per_s": 4}}


def write(wattmark, **files):
    for name, content in files.items():
        (wattmark.folder / f"{name}.json").write_text(json.dumps(content))


def compare(wattmark, before, after, *flags):
    write(wattmark, a=before, b=after)
    done = wattmark.run("compare", "a.json", "b.json", GATE, "--json", *flags, status=None)
    answer = json.loads(done.stdout)
    assert done.returncode == (not answer["gate"]["holds"])
    return answer


def figure(answer, key):
    return next(one for one in answer["pairs"][0]["figures"] if one["key"] == key)


@pytest.mark.parametrize(
    ("before", "after", "flags", "verdict", "holds"),
    [
        (repeats(), repeats(), (), "same", True),
        (repeats(), repeats(990), (), "same", True),
        (repeats(), repeats(950), (), "worse", False),
        (repeats(), repeats(950), ("--tolerance", "8%"), "same", True),
        (repeats(), repeats(1050), (), "better", True),
        (repeats(), repeats(1050, ttft=150), (), "worse", False),
        (repeats(), repeats(1050, ttft=150), ("--tolerance", "ttft_ms=60%"), "better", True),
        (repeats(), repeats(ttft=150), ("--metric", "output_tokens_per_s"), "same", True),
        (repeats(), repeats(ttft_ms={"p50": 100, "p99": 400}), (), "same", True),
        (repeats(), repeats(ttft_ms={"p50": 100, "p99": 400}), ("--tolerance", "ttft_ms.p99=20%"), "worse", False),
        (repeats(), repeats(ttft_ms={"p50": 100}), ("--tolerance", "ttft_ms.p99=20%"), "same", False),
        (repeats(), repeats(failed=20), (), "worse", False),
        (repeats(wobble=NOISY), repeats(950, NOISY), (), "too_noisy", True),
        (repeats(wobble=NOISY), repeats(950, NOISY), ("--fail-on-noise",), "too_noisy", False),
        (printed(), printed(970), (), "too_noisy", True),
        (printed(), printed(970), ("--noise", 0.5), "worse", False),
        (printed(), printed(800), (), "worse", False),
        (repeats(**OPEN_LOOP), repeats(900, **OPEN_LOOP), (), "same", True),
        (repeats(gpus=4), repeats(1500, gpus=8), (), "worse", False),
        (repeats(), repeats(workload={"kind": "synthetic", "isl": 8}), (), "same", False),
        (repeats(), repeats(verdict={"valid": False}), (), None, False),
        (repeats(), [*repeats(), printed(1, verdict={"valid": False})], (), "same", True),
        (repeats(), [*repeats(), printed(1, failed=500, verdict={"valid": False})], (), "same", False),
        (repeats(), [printed(), *repeats(verdict={"valid": False})], (), "same", False),
        (repeats(), repeats(ttft_ms=None), (), "same", False),
        (repeats(), repeats(ttft_ms=None), ("--allow-missing",), "same", True),
        (repeats(ttft_ms={"mean": 100, "p50": 90}), repeats(ttft_ms={"mean": 100}), (), "same", True),
        (repeats(), repeats(failed=2), ("--tolerance", "requests.failed=0"), "worse", False),
        (repeats(), repeats(), ("--tolerance", "requests.failed=0"), "same", True),
        (repeats(case="x") + repeats(case="y"), repeats(case="x") + repeats(case="z"), (), "same", False),
        (repeats(case="x") + repeats(case="y"), repeats(case="x"), ("--allow-missing",), "same", True),
        (repeats(case="x") + repeats(case="y"), repeats(case="z"), (), None, False),
    ],
)
def test_the_verdict_and_the_gate(wattmark, before, after, flags, verdict, holds):
    answer = compare(wattmark, before, after, *flags)
    assert (answer["verdict"], answer["gate"]["holds"]) == (verdict, holds)
    assert not (wattmark.folder / "wattmark.db").exists()


def test_the_interval_is_students_and_widens_with_the_number_of_cases(wattmark):
    wobble = (0.98, 0.99, 1, 1.01, 1.02)  # The change's standard error is 1%, with 8 degrees of freedom.
    one = figure(compare(wattmark, repeats(1000, wobble), repeats(900, wobble)), "output_tokens_per_s")
    assert [one[key] for key in ("change_pct", "low_pct", "high_pct")] == pytest.approx([-10, -12.052, -7.9], abs=1e-3)
    assert (one["confidence"], one["noise"]) == (pytest.approx(0.95), "repeats")
    sides = [[each for case in "vwxyz" for each in repeats(rate, wobble, case=case)] for rate in (1000, 900)]
    five = figure(compare(wattmark, *sides), "output_tokens_per_s")
    assert (five["confidence"], five["low_pct"]) == (pytest.approx(0.99), pytest.approx(-12.970, abs=1e-3))


def test_a_gate_that_holds_says_what_it_could_not_see(wattmark):
    answer = compare(wattmark, repeats(wobble=NOISY, run={"id": "a"}), repeats(950, NOISY, run={"id": "b"}))
    notes = " ".join(answer["notes"])
    assert f"{figure(answer, 'output_tokens_per_s')['low_pct']:.1f}% in Output tok/s is not ruled out" in notes
    assert "repeats share one run" in notes
    assert len(compare(wattmark, repeats(), repeats())["notes"]) == 1


def test_markdown_keeps_users_text_as_text(wattmark):
    name = "a|b <img src=x> @team [x](https://x.example) \x1b[31m"
    write(wattmark, a=repeats(case=name), b=repeats(900, case=name, settings={"--x": name}))
    done = wattmark.run("compare", "a.json", "b.json", GATE, "--format", "markdown", status=1)
    assert done.stdout.startswith("### Worse: Output tok/s -10.0%") and "The gate fails" in done.stdout
    for live in ("a|b", " <img", "@team", " [x]", "https://", "\x1b"):
        assert live not in done.stdout
    assert "\x1b" not in done.stderr


def test_other_tools_files_compare_as_folders_of_repeats(wattmark):
    for name, rate in (("old", 200), ("new", 180)):
        (wattmark.folder / name).mkdir()
        for at, each in enumerate(WOBBLE):
            (wattmark.folder / name / f"{at}.json").write_text(json.dumps(bench(output_throughput=rate * each)))
    answer = wattmark.json("compare", "old", "new")
    assert (answer["verdict"], answer["pairs"][0]["not_comparable"]) == ("worse", ["hardware_unknown"])
    assert answer["pairs"][0]["baseline"]["results"] == 5
    assert wattmark.json("compare", "old/0.json,old/1.json", "old/2.json,old/3.json", "--same-hardware")["comparable"]


def test_two_server_settings_and_their_repeats(wattmark):
    load = ("--isl", 16, "--osl", 4, "--concurrency", 4, "--request-count", 8)
    for seqs, itl_ms in ((128, 5), (256, 40)):
        url = wattmark.mock("--ttft-ms", 5, "--itl-ms", itl_ms)
        for _ in range(3):
            wattmark.run("load", "--url", url, *load, f"--setting=--max-num-seqs={seqs}", status=None)
    points = wattmark.json("report")["points"]
    if not all(point["verdict"]["valid"] for point in points):
        pytest.skip("the machine was too busy for the client to keep up")
    stored = (wattmark.folder / "wattmark.db").read_bytes()

    answer = wattmark.json("compare", "max-num-seqs=128", "max-num-seqs=256")
    (pair,) = answer["pairs"]
    assert (pair["baseline"]["point_ids"], pair["candidate"]["point_ids"]) == ([1, 2, 3], [4, 5, 6])
    assert {"section": "flags", "name": "--max-num-seqs", "baseline": "128", "value": "256"} in pair["differences"]
    assert answer["verdict"] == "worse"
    assert wattmark.json("compare", "1,2,3", "point:4,5,6")["pairs"] == [pair]
    assert "2% is assumed" in wattmark.run("compare", "previous", "latest").stdout
    assert wattmark.json("compare", "latest")["pairs"][0]["baseline"]["point_ids"] == [4, 5]
    assert (wattmark.folder / "wattmark.db").read_bytes() == stored

    rates = [point["output_tokens_per_s"] for point in points if point["point_id"] <= 3]
    first = next(point for point in points if point["point_id"] == 1)["repeats"]
    high = statistics.mean(rates) + 4.302653 * statistics.stdev(rates) / 3**0.5
    assert (first["point_ids"], first["high"]["output_tokens_per_s"]) == ([1, 2, 3], pytest.approx(high))
    rows = csv.DictReader(io.StringIO(wattmark.run("report", "--format", "csv", "--point", "1,2,3").stdout))
    assert float(next(rows)["repeats_high_output_tokens_per_s"]) == pytest.approx(high)
    assert "95% intervals within this run" in wattmark.run("report", "--details", "--point", 1).stdout


def scores(wattmark, answering, *wrong_sets, questions=400):
    """Asks the same questions once for each set of those to get wrong. Returns the stores."""
    data = wattmark.folder / "data"
    data.mkdir()
    rows = (json.dumps({"question": str(number), "answer": f"#### {number}"}) for number in range(questions))
    (data / "train.jsonl").write_text("")
    (data / "test.jsonl").write_text("\n".join(rows))
    for at, wrong in enumerate(wrong_sets):

        def answer(body, wrong=wrong):
            question = question_of(body)
            return "#### -1" if not question.isdigit() or int(question) in wrong else f"#### {question}"

        flags = ["--data", data, "--num-fewshot", 0, "--concurrency", 4, "--db", f"{at}.db"]
        wattmark.run("eval", "gsm8k", "--url", answering(answer).url, *flags)
    return [f"{at}.db" for at in range(len(wrong_sets))]


def test_scores_are_compared_question_by_question(wattmark, answering):
    """Both candidates score 0.45 against 0.5. One only lost questions, and the other trades many."""
    before, *candidates = scores(wattmark, answering, range(200), range(220), range(100, 320))
    for after, gained, lost, verdict in zip(candidates, (0, 100), (20, 120), ("worse", "too_noisy"), strict=True):
        answer = wattmark.json("compare", before, after)
        score = figure(answer, "score")
        assert (answer["verdict"], score["noise"], score["change"]) == (verdict, "items", pytest.approx(-0.05))
        error = statistics.stdev([1] * gained + [-1] * lost + [0] * (400 - gained - lost)) / math.sqrt(400)
        margin = error * statistics.NormalDist().inv_cdf((1 + score["confidence"]) / 2)
        assert (score["low"], score["high"]) == pytest.approx((-0.05 - margin, -0.05 + margin))


@pytest.mark.parametrize(("questions", "verdict"), [(8, "too_noisy"), (400, "same")])
def test_equal_answers_rule_out_only_what_their_number_can(wattmark, answering, questions, verdict):
    answer = wattmark.json("compare", *scores(wattmark, answering, [0], [0], questions=questions))
    score = figure(answer, "score")
    # A loss of this share goes unseen as often as an end of the interval may be wrong.
    unseen = 1 - ((1 - score["confidence"]) / 2) ** (1 / questions)
    assert (answer["verdict"], score["change"], score["low"]) == (verdict, 0, pytest.approx(-unseen))


def test_a_run_that_stored_nothing_fails_the_gate(wattmark, sweep):
    wattmark.run("run", sweep.matrix({"server": {"common_args": {"ttft_ms": 5, "itl_ms": 5}}}), status=None)
    wattmark.run("run", sweep.matrix({"backend": "own", "server": {"command": ["false", "${PORT}"]}}), status=1)
    assert "case1: failed" in wattmark.run("compare", "latest", GATE, status=1).stderr


def nightly(day):
    each = WOBBLE[day % 5]
    benches = [
        throughput("steady", 1000 * each),
        throughput("stepped", (1000 if day < 8 else 800) * each),
        throughput("mended", (700 if 8 <= day < 14 else 1000) * each),
        throughput("stray", (500 if day == 18 else 1000) * each),
        throughput("lucky", (1300 if day in (3, 18, 19) else 1000) * each * (1.05 if day == 3 else 1)),
        throughput("tonight", (900 if day == 19 else 1000) * each),
        throughput("nowhere", 1000 if day < 10 else 500, ""),
        ("vllm::scored accuracy (GSM8K)", "score", (0.95 if day < 12 else 0.9) * each),
        ("Atomesh-Mocker::chat-conc4 request throughput", "req/s", (5000 if day < 5 else 6000) * each),
        ("parse", "ns/op", (50 if day < 16 else 60) * each),
    ]
    return benches + [throughput("lost", 1000)] * (day < 19) + [throughput("retired", 1000)] * (day < 14)


def test_a_history_gives_the_commit_of_each_new_level(wattmark):
    write_history(wattmark.folder / "data.js", 20, nightly)
    answer = wattmark.json("compare", "history", "data.js", GATE, status=1)
    found = [
        (one["label"].split(",")[0], one["first"]["commit"], one["verdict"], one["stands"]) for one in answer["changes"]
    ]
    assert sorted(found) == [
        ("chat-conc4", commit(5), "better", False),
        ("mended", commit(8), "worse", False),
        ("mended", commit(14), "better", False),
        ("parse (ns/op)", commit(16), "worse", True),
        ("scored", commit(12), "worse", True),
        ("stepped", commit(8), "worse", True),
    ]
    assert answer["hardware_unknown"] == 1
    assert len(wattmark.json("compare", "history", "data.js", "--same-hardware", "--model", "nowhere")["changes"]) == 1
    wattmark.run("ingest", "data.js")
    text = wattmark.run("compare", "history", "--model", "stepped").stdout
    assert "-20.0%" in text and f"{commit(7)[:7]}..{commit(8)[:7]}" in text
    across = wattmark.json("compare", commit(7)[:7], f"commit:{commit(8)}", "--model", "stepped")
    assert figure(across, "total_tokens_per_s")["verdict"] == "worse"


def test_the_latest_run_is_held_against_the_matching_runs_before_it(wattmark):
    write_history(wattmark.folder / "data.js", 20, nightly)
    answer = wattmark.json("compare", "data.js@latest", "--baseline", "last:7", GATE, status=1)
    pairs = {pair["label"].split(",")[0]: pair for pair in answer["pairs"]}
    outcome = {name: pair["verdict"] or pair["status"] for name, pair in pairs.items()}
    assert [name for name in outcome if outcome[name] == "worse"] == ["tonight"]
    assert (outcome["steady"], outcome["lost"], outcome["nowhere"]) == ("same", "missing", "no_baseline")
    assert pairs["steady"]["baseline"]["runs"] == 7 and "retired" not in pairs
    first = ("compare", f"data.js@{commit(0)}", GATE)
    assert "no earlier valid run" in wattmark.run(*first, status=1).stderr
    wattmark.run(*first, "--allow-missing")
    wattmark.run("ingest", "data.js")
    nothing = ("compare", "wattmark.db", "--case", "mistyped", GATE, "--allow-missing")
    assert "the candidate has no result" in wattmark.run(*nothing, status=1).stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("a.json", "gone.json"), "gone.json: error: there is no such file"),
        (("a.json", "a.json"), "some of the same results"),
        (("a.json", "damaged.json"), "a value of the wrong kind"),
        (("a.json", "other.json"), "other.json"),
        (("a.json", "a.json@case:x"), "'case:x' names no file and no result"),
        (("a.json", "a.json", "a.json"), "two sides"),
        (("a.json@latest", "--baseline", "last:x"), "like last:7"),
        (("latest", "--tolerance", "0.05"), "write it like 5%"),
        (("latest", "--metric", "ttft_ms.p98"), "the nearest is 'ttft_ms.p9"),
        (("latest",), "wattmark.db"),
    ],
)
def test_bad_input_is_named(wattmark, words, said):
    write(wattmark, a=printed(), damaged=printed("fast"), other={"x": 1})
    assert said in wattmark.run("compare", *words, status=2).stderr

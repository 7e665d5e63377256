"""`eval gsm8k`: what it sends, how it judges, and what it does when things go wrong."""

import json
import math
import random
import signal
import subprocess
import threading

import pytest
from answering_server import prompt_of
from rig_eval import DATA, ROWS, asked, count_drafts, index_of, items_of, replies
from rig_sweep import wait_until

TRAIN = [json.loads(line) for line in (DATA / "train.jsonl").read_text().splitlines()]


def gsm8k(wattmark, server, *flags, **options):
    return wattmark.json("eval", "gsm8k", "--url", server.url, "--retry-delay", 0, *flags, **options)


def judgement_of(wattmark, answering, index, reply, *flags):
    result = gsm8k(wattmark, answering(replies({index: reply})), *flags)
    return result, items_of(wattmark, result)[index]["judgement"]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


# Python draws in one way from up to 21 rows (85 for over 5 shots), and in another from more.
@pytest.mark.parametrize(("rows", "shots"), [(24, 0), (21, 5), (22, 5), (16, 16), (85, 6), (86, 21), (278, 22)])
def test_shots_are_those_that_python_draws(wattmark, answering, tmp_path, rows, shots):
    train = [{"question": f"q{number}", "answer": f"é\n#### {number}"} for number in range(rows)]
    write_rows(tmp_path / "train.jsonl", train)
    write_rows(tmp_path / "test.jsonl", ROWS)
    server, draws = answering(), random.Random(1234)
    result = gsm8k(wattmark, server, "--data", "test.jsonl", "--num-fewshot", shots, "--concurrency", 1)

    examples = [draws.sample(train, shots) for _ in ROWS]
    prompts = [
        "".join(f"Question: {shot['question']}\nAnswer: {shot['answer']}\n\n" for shot in drawn)
        + f"Question: {row['question']}\nAnswer:"
        for drawn, row in zip(examples, ROWS, strict=True)
    ]
    fields = {"model": "m", "temperature": 0, "seed": 1234, "max_tokens": 256}
    fields["stop"] = ["Question:", "</s>", "<|im_end|>"]
    assert server.bodies == [fields | {"prompt": prompt} for prompt in prompts]
    stored = [(item["prompt"], item["reply"]) for item in items_of(wattmark, result)]
    assert stored == [(prompt, row["answer"]) for prompt, row in zip(prompts, ROWS, strict=True)]
    assert [result[key] for key in ("task", "total", "score", "strict_score", "robust_score")] == ["gsm8k", 8, 1, 1, 1]


def test_the_two_chat_forms_and_the_end_token(wattmark, answering, tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": {"content": "<|eot|>"}}')
    server = answering()
    for flags in ([], ["--endpoint-type", "chat"], ["--single-turn", "--tokenizer", "."]):
        assert gsm8k(wattmark, server, "--limit", 1, "--num-fewshot", 1, *flags)["score_stderr"] is None
    plain, turns, single = server.bodies
    (shot,) = random.Random(1234).sample(TRAIN, 1)
    assert turns["messages"] == [
        {"role": "user", "content": f"Question: {shot['question']}\nAnswer:"},
        {"role": "assistant", "content": shot["answer"]},
        {"role": "user", "content": f"Question: {ROWS[0]['question']}\nAnswer:"},
    ]
    assert (single["messages"], single["stop"][3:]) == ([{"role": "user", "content": plain["prompt"]}], ["<|eot|>"])


ANSWERS = {  # strict, flexible, robust
    "It is $1,250.": (None, "1250", "1250"),
    "$29.00": (None, "29.00", "29"),
    "#### 12 so #### 72": ("12", "72", "72"),
    "#### 72\nQuestion: x\n#### 5": ("72", "5", "72"),
    "72 eggs...": (None, "..", "72"),
    "#### -3.": ("-3", "-3", "-3"),
    "##### 5, 6": ("5", "6", "5"),
    "#### $7 and #### x 8": (None, "8", "8"),
    "9 ####": (None, "9", "9"),
    "so 10-3": (None, "-3", "3"),
    "a loss of -$5.50": (None, "-5.50", "-5.5"),
    "it is \u22124": (None, "4", "-4"),
    "just .50": (None, ".50", "0.5"),
    "Done.5": (None, ".5", "5"),
    "007 or -0.0": (None, "-0.0", "0"),
    "Question: restated. It is 4. Question: 9": (None, "9", "4"),
    "<think>1</think>2<think>3": (None, "3", None),
    "no number\x00\u0663": (None, None, None),
    "": (None, None, None),
}


def test_each_score_finds_its_own_answer(wattmark, answering, tmp_path):
    texts = list(ANSWERS)
    write_rows(tmp_path / "own.jsonl", [{"question": str(n), "answer": "#### 72"} for n in range(len(texts))])
    server = answering(lambda body: texts[int(prompt_of(body).split()[1])])
    result = gsm8k(wattmark, server, "--data", "own.jsonl", "--num-fewshot", 0)

    keys = ("strict_answer", "answer", "robust_answer")
    found = {item["reply"]: tuple(map(item["judgement"].get, keys)) for item in items_of(wattmark, result)}
    assert found == ANSWERS
    assert result["errors"] == 0
    for name, right in (("strict_score", 1), ("score", 1), ("robust_score", 3)):
        share = right / len(texts)
        expected = (share, math.sqrt(share * (1 - share) / (len(texts) - 1)))
        assert (result[name], result[f"{name}_stderr"]) == pytest.approx(expected)


def test_an_amount_with_cents_is_right_as_a_number(wattmark, answering):
    result, judgement = judgement_of(wattmark, answering, 0, "They cost $29.00")
    assert (judgement["correct"], judgement["robust_correct"]) == (False, True)
    assert (result["score"], result["robust_score"]) == (7 / 8, 1)


def test_an_example_recited_in_the_reasoning_is_not_the_answer(wattmark, answering):
    _, judgement = judgement_of(wattmark, answering, 1, "<think>One ended in #### 12</think>\n#### 72")
    assert [judgement[key] for key in ("strict_answer", "robust_answer", "robust_correct")] == ["12", "72", True]


def test_the_answer_to_an_invented_question_is_not_the_answer(wattmark, answering):
    _, judgement = judgement_of(wattmark, answering, 1, "#### 72\n\nQuestion: And 2 plus 3?\nAnswer: #### 5")
    assert [judgement[key] for key in ("answer", "robust_answer", "robust_correct")] == ["5", "72", True]


@pytest.mark.parametrize(
    "given",
    [
        {1: {"text": "<think>That makes 72", "finish_reason": "length"}},
        {1: {"text": "<think>That makes 72", "tokens": 256}},  # ATOM says "stop" at the cap.
        {1: {"text": None, "message": {"reasoning_content": "#### 72"}, "finish_reason": "length"}},
        {1: {"text": None, "finish_reason": None, "tokens": 256}},
        {1: {"text": "That makes 72", "finish_reason": "length"}, 0: "The template opened this.</think>29"},
    ],
)
def test_a_budget_that_ends_in_the_reasoning_is_wrong_and_counted_as_truncated(wattmark, answering, given):
    result = gsm8k(wattmark, answering(replies(given)), "--endpoint-type", "chat")
    assert [result[key] for key in ("robust_score", "truncated", "errors", "complete")] == [7 / 8, 1, 0, True]
    assert "truncated         1 of 8" in wattmark.run("eval", "show", result["id"]).stdout


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 500}, "http_500"),
        ({"hang_up": True}, "cut_off"),
        ({"status": 200, "body": b"{not JSON"}, "malformed"),
        ({"status": 200, "body": {"choices": []}}, "no_output"),
    ],
)
def test_a_transport_failure_is_no_wrong_answer_and_leaves_the_score_incomplete(wattmark, answering, fault, cause):
    given = {0: fault, 2: "#### 1"}
    server = answering(replies(given))
    result = gsm8k(wattmark, server, "--threshold", 0.5, status=1)
    assert [result[key] for key in ("total", "errors", "score", "complete", "passed")] == [8, 1, 6 / 7, False, False]
    assert items_of(wattmark, result)[0]["judgement"]["cause"] == cause
    # A request that finds its idle connection closed goes again, and that is no attempt.
    assert asked(server).count(0) in (range(3, 7) if cause == "cut_off" else [3])

    del given[0]
    server.bodies.clear()
    resumed = gsm8k(wattmark, server, "--threshold", 0.5, "--resume")
    assert (asked(server), resumed["score"], resumed["passed"]) == ([0], 7 / 8, True)


def test_only_scores_of_one_protocol_are_compared(wattmark, answering):
    server = answering()
    results = [gsm8k(wattmark, server)]
    for flags, difference in [
        (["--endpoint-type", "chat"], 'form "completions" against "chat_multi_turn"'),
        (["--num-fewshot", 3], "few_shot 5 against 3"),
        (["--extra-body", 'chat_template_kwargs={"thinking":true}'], '{"thinking":true}'),
        (["--max-tokens", 2048], "max_tokens 256 against 2048"),
        (["--limit", 4], "questions 8 against 4"),
    ]:
        results.append(gsm8k(wattmark, server, *flags))
        assert difference in wattmark.run("eval", "compare", results[0]["id"], results[-1]["id"], status=2).stderr
    listing = wattmark.run("eval", "list").stdout
    assert [listing.count(f"(protocol {one['protocol_id']})") for one in results] == [1] * 6


def test_like_scores_are_compared_item_by_item_and_items_can_be_read(wattmark, answering):
    before = gsm8k(wattmark, answering(replies({0: "1"})))
    after = gsm8k(wattmark, answering(replies({1: "1\x1b[2J", 5: "1"})), "--model", "other", "--concurrency", 2)
    change = wattmark.json("eval", "compare", before["id"], after["id"])
    assert (change["score_change"], change["gained"], change["lost"]) == (-1 / 8, [0], [1, 5])
    assert change["score_change_stderr"] == pytest.approx(math.sqrt((3 / 8 - 1 / 64) / 7))

    assert [one["id"] for one in wattmark.json("eval", "list", "--model", "other")["evaluations"]] == [after["id"]]
    assert [item["index"] for item in wattmark.json("eval", "show", after["id"], "--wrong")["items"]] == [1, 5]
    text = wattmark.run("eval", "show", after["id"], "--item", 1).stdout
    assert (ROWS[1]["question"] in text, "reference: 72" in text, "\x1b" in text) == (True, True, False)
    assert "no evaluation 9" in wattmark.run("eval", "show", 9, status=2).stderr


def test_the_threshold_is_inclusive_and_the_result_reaches_files(wattmark, answering, tmp_path):
    server, summary = answering(replies({0: "29", 1: ""})), tmp_path / "summary.md"
    assert gsm8k(wattmark, server, "--threshold", 0.875, "--output", "results.json")["passed"]
    scores = json.loads((tmp_path / "results.json").read_text())["results"]["gsm8k"]
    assert (scores["exact_match,flexible-extract"], scores["exact_match,strict-match"]) == (0.875, 0.75)
    wattmark.run("ingest", "results.json", "--db", "other.db")
    assert wattmark.json("eval", "list", "--db", "other.db")["evaluations"][0]["robust_score"] == 0.875

    flags = ["--url", server.url, "--threshold", 0.876]
    done = wattmark.run("eval", "gsm8k", *flags, status=1, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert "Failed: the score of 0.8750 is below the threshold of 0.876." in done.stdout
    assert "0.8750" in summary.read_text()
    assert not (tmp_path / "wattmark-logs").exists()

    summary.write_text("x" * (2**20 - 20))
    done = wattmark.run("eval", "gsm8k", *flags, status=1, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert ("the job summary is full" in done.stderr, summary.stat().st_size) == (True, 2**20 - 20)


def test_it_holds_its_concurrency_and_a_second_try_counts(wattmark, answering):
    together, tried = threading.Barrier(4, timeout=60), set()

    def answer(body):
        together.wait()
        first = index_of(body) not in tried
        tried.add(index_of(body))
        return {"status": 503} if first else replies()(body)

    server = answering(answer)
    assert gsm8k(wattmark, server, "--concurrency", 4)["score"] == 1
    assert sorted(asked(server)[:8]) == [0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_was_ended_goes_on_where_it_was(wattmark, answering, tmp_path, ending):
    released = threading.Event()
    server = answering(lambda body: (index_of(body) < 5 or released.wait(60)) and replies({1: "1"})(body))
    run = wattmark.start("eval", "gsm8k", "--url", server.url, "--concurrency", 1, stderr=subprocess.DEVNULL)
    wait_until(lambda: 5 in asked(server))
    flags = ["eval", "gsm8k", "--url", server.url, "--concurrency", 1, "--resume"]
    assert "another wattmark is running" in wattmark.run(*flags, status=1).stderr
    run.send_signal(ending)
    assert run.wait() != 0
    released.set()
    with next(tmp_path.glob("wattmark-logs/unfinished/*/replies.jsonl")).open("a") as journal:
        journal.write('\n{"index":5,"text":"cut sho')

    server.bodies.clear()
    result = wattmark.json(*flags)
    assert (asked(server), result["score"]) == ([5, 6, 7], 7 / 8)
    assert (wattmark.json(*flags)["id"], len(server.bodies)) == (result["id"], 3)


@pytest.mark.parametrize("change", [[], ["--resume", "--max-tokens", 9], ["--resume", "--model", "other"]])
def test_replies_are_kept_only_when_asked_for_and_for_the_same_run(wattmark, answering, change):
    server = answering(replies({0: {"status": 500}}))
    for flags in ([], change):
        server.bodies.clear()
        gsm8k(wattmark, server, "--attempts", 1, *flags, status=1)
        assert len(asked(server)) == 8


def test_a_server_that_refuses_the_key_is_given_up_and_the_key_is_kept_nowhere(wattmark, answering, sweep):
    server = answering(lambda _: {"status": 401, "body": {"error": "bad key sk-secret-1"}})
    flags = ["--url", server.url, "--concurrency", 2, "--retry-delay", 0, "--extra-body", "api_key=sk-secret-2"]
    done = wattmark.run("eval", "gsm8k", *flags, "--json", env={"OPENAI_API_KEY": "sk-secret-1"}, status=1)
    result = json.loads(done.stdout)
    assert (result["score"], result["errors"], len(server.bodies), server.keys) == (None, 8, 6, {"Bearer sk-secret-1"})
    assert "http_401: HTTP 401: bad key ***" in done.stderr
    assert ("sk-secret" in done.stdout + done.stderr, sweep.files_with("sk-secret")) == (False, [])


def test_a_reply_that_does_not_come_in_time_is_an_error(wattmark, answering):
    released = threading.Event()
    server = answering(lambda _: released.wait(60) and "29")
    result = gsm8k(wattmark, server, "--limit", 1, "--request-timeout", 0.02, status=1)
    released.set()
    assert items_of(wattmark, result)[0]["judgement"]["cause"] == "timeout"


def test_through_the_router_with_draft_acceptance_from_its_workers(wattmark, answering, start_ready_router):
    workers = [answering(replies({3: "3"})) for _ in range(2)]
    count_drafts(workers[0], 10, 9)
    count_drafts(workers[1], 10, 5, [f"vllm:spec_decode_num_{kind}_tokens_total" for kind in ("draft", "accepted")])
    router = start_ready_router("--worker-urls", *(worker.url for worker in workers), "--policy", "round_robin")
    pages = [word for worker in workers for word in ("--metrics-url", worker.url)]
    result = gsm8k(wattmark, router, "--model", "m", *pages, "--draft-threshold", 0.7)
    assert ([len(asked(worker)) for worker in workers], result["score"]) == ([4, 4], 7 / 8)
    assert (result["draft_acceptance"], result["passed"], result["simulated"]) == (0.7, True, False)

    del workers[1].pages["/metrics"]  # The better worker alone would pass.
    result = gsm8k(wattmark, router, "--model", "m", *pages, "--draft-threshold", 0.7, status=1)
    assert result["draft_acceptance"] is None


@pytest.mark.parametrize(("ending", "acceptance"), [(signal.SIGINT, (7 * 4 + 2 * 9) / 90), (signal.SIGKILL, None)])
def test_the_few_questions_of_a_resumed_run_do_not_decide_the_draft_gate(wattmark, answering, ending, acceptance):
    released = threading.Event()
    server = answering(lambda body: (index_of(body) < 6 or released.wait(60)) and replies()(body))
    count_drafts(server, 10, 4)
    flags = ["eval", "gsm8k", "--url", server.url, "--concurrency", 1, "--draft-threshold", 0.8, "--resume"]
    run = wattmark.start(*flags, stderr=subprocess.DEVNULL)
    wait_until(lambda: 6 in asked(server))
    run.send_signal(ending)
    run.wait()
    released.set()
    count_drafts(server, 10, 9)
    assert wattmark.json(*flags, status=1)["draft_acceptance"] == pytest.approx(acceptance)


def test_the_mock_is_marked_as_simulated_and_a_real_server_is_not(wattmark, llama_server):
    flags = ["eval", "gsm8k", "--limit", 2, "--num-fewshot", 1, "--max-tokens", 4, "--url"]
    assert "(simulated)" in wattmark.run(*flags, wattmark.mock("--ttft-ms", 0, "--itl-ms", 0)).stdout
    result = wattmark.json(*flags, llama_server.url)
    assert [result[key] for key in ("model", "simulated", "truncated", "errors")] == ["tiny", False, 2, 0]


GOOD = '{"question": "q", "answer": "#### 1"}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "test.jsonl: error: the file is empty"),
        (GOOD + '{"question": "q", "ans', "test.jsonl:2: error"),
        ("question,answer\n", "test.jsonl:1: error: 'question,answer' is not a whole JSON object"),
        (f"[{GOOD}]", "one JSON object on each line"),
        ('{"Question": "q", "answer": "#### 1"}', "no 'question'\n  fix: add it, or rename one of its keys (Question"),
        ('{"question": "q", "answer": 1}', "'answer' is empty or is not text"),
        ('{"question": "q", "answer": "one"}', "gives no result"),
        (GOOD, "train.jsonl: error: the shots are drawn from this file, which is missing"),
    ],
)
def test_bad_data_names_its_cause_before_anything_is_sent(wattmark, answering, tmp_path, content, message):
    (tmp_path / "test.jsonl").write_text(content)
    server = answering()
    assert message in wattmark.run("eval", "gsm8k", "--url", server.url, "--data", "test.jsonl", status=2).stderr
    assert (server.bodies, (tmp_path / "wattmark.db").exists()) == ([], False)


def test_data_saved_on_windows_has_the_same_protocol_and_too_few_rows_are_refused(wattmark, answering, tmp_path):
    for name in ("test.jsonl", "train.jsonl"):
        (tmp_path / name).write_text((DATA / name).read_text().replace("\n", "\r\n\r\n"), encoding="utf-16")
    server = answering()
    assert gsm8k(wattmark, server, "--data", ".")["protocol"] == gsm8k(wattmark, server)["protocol"]
    done = wattmark.run("eval", "gsm8k", "--url", server.url, "--num-fewshot", 25, status=2)
    assert "24 rows, too few for 25 shots" in done.stderr


def test_a_download_that_is_not_the_published_set_is_refused_and_not_cached(wattmark, answering, tmp_path):
    mirror = answering()
    env = {"WATTMARK_GSM8K_DATA": "", "WATTMARK_GSM8K_URL": mirror.url, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    flags = ["eval", "gsm8k", "--url", mirror.url]
    assert "this run is offline" in wattmark.run(*flags, "--offline", env=env, status=2).stderr
    assert mirror.fetched == []
    assert "test.jsonl: HTTP 404" in wattmark.run(*flags, env=env, status=1).stderr
    mirror.pages["/test.jsonl"] = GOOD.encode()
    assert "its SHA-256 is" in wattmark.run(*flags, env=env, status=1).stderr
    assert ((tmp_path / "cache").exists(), mirror.bodies) == (False, [])

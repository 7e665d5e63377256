"""What reaches a server for each kind of workload."""

import itertools
import json
import os
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Seen:
    body: dict
    conversation: str
    start: float
    end: float = float("inf")

    @property
    def contents(self):
        return [message["content"] for message in self.body["messages"]]

    @property
    def words(self):
        return " ".join(self.contents).split()

    @property
    def cap(self):
        return self.body.get("max_tokens")

    @property
    def marker(self):
        return re.search(r"\[rid:[0-9a-f]{12}\]\n\n", " ".join(self.contents))[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(body, self.headers["X-Correlation-ID"], time.monotonic())
        self.server.seen.append(seen)
        self.server.before_reply(seen)
        tokens = seen.cap or 2
        events = [
            {"choices": [{"delta": {"content": " ".join(["reply"] * tokens)}, "finish_reason": "length"}]},
            {"choices": [], "usage": {"prompt_tokens": len(seen.words), "completion_tokens": tokens}},
        ]
        seen.end = time.monotonic()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {event}\n\n" for event in [*map(json.dumps, events), "[DONE]"]).encode())

    def log_message(self, *_):
        pass


class Recorder(ThreadingHTTPServer):
    """Keeps every request. Tests tell requests apart by their output caps."""

    request_queue_size = 64

    def __init__(self, wattmark):
        super().__init__(("127.0.0.1", 0), Handler)
        self.wattmark = wattmark
        self.seen = []
        self.before_reply = lambda _: None

    def load(self, *args):
        self.seen = []
        url = f"http://127.0.0.1:{self.server_port}"
        quiet = ["--no-calibrate", "--no-server-metrics"]
        self.result = self.wattmark.json("load", "--url", url, "--model", "m", *quiet, *args, status=None)
        assert self.result["requests"]["failed"] == 0
        return self.seen

    def hold(self, cap, until_cap):
        """Keeps back replies to one request until another has arrived."""
        arrived = threading.Event()

        def before_reply(seen):
            if seen.cap == until_cap:
                arrived.set()
            if seen.cap == cap:
                arrived.wait(10)

        self.before_reply = before_reply


@pytest.fixture
def server(wattmark):
    with Recorder(wattmark) as recorder:
        threading.Thread(target=recorder.serve_forever, args=[0.01], daemon=True).start()
        yield recorder
        recorder.shutdown()


@pytest.fixture
def jsonl(tmp_path):
    def write(*rows):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


def shared_words(a, b):
    return len(os.path.commonprefix([a.words, b.words]))


def by_cap(requests):
    return {request.cap: request for request in requests}


def call(t, cap, ids, **more):
    return {"t": t, "type": "n", "in": 64 * len(ids) + 5, "out": cap, "hash_ids": ids, "api_time": 0.01} | more


def sub_agent(*calls):
    return {"t": calls[0]["t"], "type": "subagent", "requests": list(calls)}


def trace(*requests):
    return {"block_size": 64, "hash_id_scope": "local", "system_tokens": 60, "requests": list(requests)}


WHOLE_TRACES = ["--start-max-ratio", 0]


def test_the_first_200_mooncake_rows_give_the_files_totals(wattmark, shared_data):
    path = shared_data("load/mooncake/conversation_trace.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()[:200]]
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0)
    result = wattmark.json(
        "load", "--url", url, "--trace", path, "--trace-entries", 200, "--concurrency", 4, status=None
    )
    assert result["requests"]["completed"] == 200
    assert result["input_tokens"] == sum(row["input_length"] for row in rows)
    assert result["output_tokens"] == sum(row["output_length"] for row in rows)


def test_a_folder_of_real_agentic_traces_gives_their_totals(wattmark, shared_data):
    folder = shared_data("load/weka")
    totals = [json.loads(path.read_text())["totals"]["combined_tokens"] for path in folder.glob("*.json")]
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0)
    pacing = ["--concurrency", 3, "--idle-gap-cap", 0, *WHOLE_TRACES]
    result = wattmark.json("load", "--url", url, "--trace", folder, *pacing, status=None)
    assert result["requests"]["completed"] == 241
    assert result["input_tokens"] == sum(total["input"] for total in totals)
    assert result["output_tokens"] == sum(total["output"] for total in totals)


def test_a_bad_row_is_named_before_anything_is_sent(wattmark, server, jsonl):
    path = jsonl({"input_length": 9}, {"input_length": 20, "hash_ids": [1, 2]})
    done = wattmark.run("load", "--url", f"http://127.0.0.1:{server.server_port}", "--trace", path, status=2)
    assert "rows.jsonl:2: error" in done.stderr
    assert server.seen == []


def test_a_folder_of_another_format_says_what_to_do(wattmark, server, tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/rows.jsonl").write_text('{"input_length": 5, "output_length": 1}\n')
    error = wattmark.run(
        "load", "--url", f"http://127.0.0.1:{server.server_port}", "--trace", "traces", status=2
    ).stderr
    assert "rows.jsonl:1: error: this is not a Weka trace" in error


def test_a_schedule_follows_the_timestamps_whatever_the_server_does(server, jsonl):
    rows = [{"timestamp": ms, "input_length": 5, "output_length": cap} for cap, ms in [(2, 5600), (1, 5000)]]
    server.hold(1, until_cap=2)
    started = time.monotonic()
    first, second = server.load("--trace", jsonl(*rows), "--speedup", 2)
    assert (first.cap, second.cap) == (1, 2)
    assert started + 0.3 <= second.start < first.end


def test_turns_carry_the_servers_replies_after_a_delay(server):
    turns = server.load("--isl", 10, "--osl", 3, "--turns", 3, "--turn-delay", 0.05, "--conversation-count", 1)
    assert [len(turn.words) for turn in turns] == [10, 23, 36]
    assert turns[2].contents[:4] == [*turns[1].contents, "reply reply reply"]
    assert len({turn.conversation for turn in turns}) == 1
    assert all(later.start - earlier.end >= 0.05 for earlier, later in itertools.pairwise(turns))


def test_prompts_share_only_the_prefixes_asked_for(server):
    seen = server.load("--isl", 10, "--osl", 1, "--prefix-tokens", 20, "--prefix-pool", 2, "--request-count", 6)
    assert {len(request.words) for request in seen} == {30}
    assert len({tuple(request.words[:20]) for request in seen}) == 2
    assert len({tuple(request.words[20:]) for request in seen}) == 6


@pytest.mark.parametrize("kind", ["synthetic", "mooncake", "weka"])
def test_a_seed_repeats_its_bytes_while_warm_up_passes_and_load_levels_share_no_prefix(server, jsonl, kind):
    rows = {"mooncake": {"input_length": 50, "output_length": 1, "hash_ids": [1]}, "weka": trace(call(0, 1, [1, 2]))}
    source = ["--trace", jsonl(rows[kind])] if kind in rows else ["--isl", 50, "--osl", 1]

    def prompts(concurrency):
        extent = ["--request-count", 4, "--warmup-request-count", 2]
        return server.load(*source, *extent, "--seed", 5, "--concurrency", concurrency)

    once, again, wider = prompts(1), prompts(1), prompts(2)
    assert [request.body for request in once] == [request.body for request in again]
    assert len({tuple(request.words[:3]) for request in once + wider}) == 12


def test_own_prompts_go_as_written_once_and_marked_otherwise(server, jsonl):
    messages = [{"role": "system", "content": "Sois bref."}, {"role": "user", "content": 'Qu\'est-ce que "ça" ?'}]
    path = jsonl({"text": "Hello\nthere", "output_length": 3}, {"messages": messages})
    warm_up, text, chat, repeat = server.load(
        "--prompts", path, "--osl", 4, "--warmup-request-count", 1, "--request-count", 3
    )
    assert (text.contents, text.cap) == (["Hello\nthere"], 3)
    assert (chat.body["messages"], chat.cap) == (messages, 4)
    assert repeat.contents == [repeat.marker + "Hello\nthere"]
    assert warm_up.marker != repeat.marker


def test_a_prompt_without_a_cap_is_allowed_to_end(server, jsonl):
    [request] = server.load("--prompts", jsonl({"text": "Hello"}))
    assert request.cap is None
    assert not request.body.get("ignore_eos")


def test_sub_agents_run_together_and_the_next_turn_waits_for_them(server, jsonl):
    agents = [sub_agent(call(0.02, 2, [5, 6])), sub_agent(call(0.02, 3, [5, 7]), call(0.04, 4, [5, 7, 8]))]
    server.hold(2, until_cap=4)
    seen = by_cap(
        server.load("--trace", jsonl(trace(call(0, 1, [1, 2]), *agents, call(0.05, 5, [1, 2, 3]))), *WHOLE_TRACES)
    )
    assert seen[1].end < min(seen[2].start, seen[3].start)
    assert seen[4].start < seen[2].end < seen[5].start
    assert shared_words(seen[1], seen[5]) >= 128
    assert len({request.marker for request in seen.values()}) == 1


def test_a_parallel_chain_runs_beside_the_agents_turns(server, jsonl):
    requests = [
        call(0, 1, [1, 2]),
        call(0.02, 2, [9], api_time=0.05),
        call(0.03, 3, [1, 2, 3]),
        call(0.08, 4, [1, 2, 3, 4]),
    ]
    server.hold(2, until_cap=3)
    seen = by_cap(server.load("--trace", jsonl(trace(*requests)), *WHOLE_TRACES))
    assert seen[3].start < seen[2].end < seen[4].start
    assert seen[1].conversation == seen[3].conversation == seen[4].conversation


def test_a_sub_agent_that_outlives_its_parent_holds_the_lane(server, jsonl):
    path = jsonl(trace(call(0, 1, [1]), sub_agent(call(0.05, 2, [5]), call(0.1, 3, [5, 6]))), trace(call(0, 4, [1])))
    seen = server.load("--trace", path, "--concurrency", 1, *WHOLE_TRACES)
    assert [request.cap for request in seen] == [1, 2, 3, 4]
    assert seen[2].end < seen[3].start


def test_under_a_cap_on_requests_sub_agents_wait_and_none_is_dropped(server, jsonl):
    agents = [sub_agent(call(0.01, cap, [10 + cap])) for cap in range(2, 8)]
    server.before_reply = lambda _: time.sleep(0.02)
    path = jsonl(trace(call(0, 1, [1]), *agents, call(0.02, 8, [1, 2])))
    seen = server.load("--trace", path, "--max-in-flight", 2, *WHOLE_TRACES)
    assert sorted(request.cap for request in seen) == list(range(1, 9))
    assert max(sum(other.start <= request.start < other.end for other in seen) for request in seen) <= 2


def test_short_traces_are_played_no_more_than_long_ones(server, jsonl):
    long = trace(*[call(turn / 50, 2 + turn, [1]) for turn in range(5)])
    path = jsonl(trace(call(0, 1, [1])), long)
    caps = [
        request.cap
        for request in server.load("--trace", path, "--concurrency", 2, "--conversation-count", 8, *WHOLE_TRACES)
    ]
    assert caps.count(1) == caps.count(2) == 4


def test_a_lead_in_warms_the_cache_for_a_lanes_first_turn_and_is_not_measured(server, jsonl):
    path = jsonl(trace(*[call(turn / 100, 1 + turn, list(range(turn + 2))) for turn in range(4)]))
    halfway = ["--start-min-ratio", 0.5, "--start-max-ratio", 0.5]
    seen = server.load("--trace", path, "--conversation-count", 2, *halfway)
    assert [request.cap for request in seen] == [2, 3, 4, 1, 2, 3, 4]
    assert server.result["requests"]["completed"] == 6
    assert shared_words(seen[0], seen[1]) >= 3 * 64
    assert seen[0].marker == seen[1].marker != seen[3].marker

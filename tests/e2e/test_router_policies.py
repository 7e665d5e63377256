"""Which worker gets a request."""

import json

import pytest
from router_helpers import CHAT, chat, eventually, waits

SHARED = "You are a careful assistant. " * 100
BODIES = {
    CHAT: chat,
    "/v1/completions": lambda text: {"prompt": text},
    "/generate": lambda text: {"text": text},
}


@pytest.fixture
def fleet(scripted_worker, start_ready_router):
    def start(policy, *flags, count=3, script=None):
        workers = [scripted_worker(script) for _ in range(count)]
        return start_ready_router("--worker-urls", *workers, "--policy", policy, *flags), workers

    return start


def served_by(router, *args, **options):
    return router.post(*args, **options).json["worker"]


def hold_open(router, workers, bodies, path=CHAT):
    """One after another, so that each choice sees the loads of all before it."""
    held = []
    for body in bodies:
        held.append(router.send(body, path))
        eventually(lambda: sum(len(worker.requests) for worker in workers) == len(held))
    return held


def test_round_robin_takes_turns_and_random_reaches_all(fleet):
    router, workers = fleet("round_robin")
    assert [served_by(router) for _ in range(6)] == [worker.url for worker in workers] * 2
    router, workers = fleet("random")
    assert {served_by(router) for _ in range(60)} == {worker.url for worker in workers}


@pytest.mark.parametrize("policy", ["cache_aware", "power_of_two", "dp_sticky"])
@pytest.mark.parametrize("overlapping", [True, False])
def test_equal_prefill_workers_all_get_work(scripted_worker, start_ready_router, policy, overlapping):
    """With a slow prefill, load must count from selection. With none left open, ties must rotate."""
    prefills = [scripted_worker(waits if overlapping else None) for _ in range(2)]
    roles = ["--prefill", prefills[0], "none", "--prefill", prefills[1], "--decode", scripted_worker()]
    router = start_ready_router("--pd-disaggregation", *roles, "--policy", policy)
    send = router.send if overlapping else router.post
    held = [send(chat(letter * 20, max_tokens=1)) for letter in "abcdefgh"]
    eventually(lambda: sum(len(worker.requests) for worker in prefills) == len(held))
    assert [len(worker.requests) for worker in prefills] == [4, 4]


@pytest.mark.parametrize("policy", ["cache_aware", "prefix_hash"])
@pytest.mark.parametrize("path", BODIES)
def test_a_shared_prefix_stays_put_until_load_says_otherwise(fleet, policy, path):
    router, workers = fleet(policy, "--balance-abs-threshold", 2)
    bodies = [BODIES[path](f"{SHARED}{number}") for number in range(15)]
    assert len({served_by(router, body, path) for body in bodies}) == 1
    for worker in workers:
        worker.script, worker.requests = waits, []
    held = hold_open(router, workers, bodies, path)
    assert sum(router.workers("load")) == len(held)
    assert max(router.workers("load")) <= 7


def test_cache_aware_reads_a_chats_whole_history_when_disaggregated(scripted_worker, start_ready_router):
    decodes = [scripted_worker() for _ in range(3)]
    router = start_ready_router("--pd-disaggregation", "--prefill", scripted_worker(), "--decode", *decodes)

    def conversation(topic, turns):
        question = {"role": "user", "content": [{"type": "text", "text": topic * 3000}]}
        later = [{"role": "assistant", "content": "so"}, {"role": "user", "content": "more"}] * turns
        return chat(messages=[{"role": "system", "content": "Be brief."}, question, *later])

    homes = {topic: served_by(router, conversation(topic, 0)) for topic in "xyz"}
    assert len(set(homes.values())) == 3
    assert {topic: served_by(router, conversation(topic, 2)) for topic in "zxy"} == homes


def test_cache_aware_takes_a_long_match_below_the_threshold_only_while_all_have_work(fleet):
    router, workers = fleet("cache_aware", count=2, script=waits)
    texts = ["s" * 2000, "t", "u", "v", "w", "s" * 2000 + "x" * 9000]
    held = hold_open(router, workers, map(chat, texts))
    assert router.workers("load") == [4, 2]
    for client in held:
        client.close()
    router.wait_until_unloaded()
    for worker in workers:
        worker.requests = []
    held = hold_open(router, workers, [chat("s" * 2000 + "y" * 9000)])
    assert router.workers("load") == [0, 1]


def test_cache_aware_forgets_past_its_size_and_after_a_flush(fleet):
    router, (a, b) = fleet("cache_aware", "--max-tree-size", 150, count=2)
    order = [served_by(router, chat(letter * 100)) for letter in "xxyzx"]
    assert order == [a.url, a.url, b.url, a.url, b.url], "z took the place of x"
    assert router.post(path="/flush_cache").status == 200
    assert served_by(router, chat("x" * 100)) == a.url


def test_prefix_hash_spreads_prompts_and_moves_only_those_of_a_removed_worker(fleet):
    router, workers = fleet("prefix_hash")
    before = {number: served_by(router, chat(f"{number} is the question")) for number in range(80)}
    assert len(set(before.values())) == 3
    router.post(path=f"/workers/{router.workers('id')[0]}", method="DELETE")
    moved = {
        before[number] for number in before if served_by(router, chat(f"{number} is the question")) != before[number]
    }
    assert moved == {workers[0].url}


def test_dp_sticky_pins_sessions_and_repins_when_the_worker_is_gone(fleet):
    router, workers = fleet("dp_sticky")
    homes = {name: served_by(router, headers={"X-Session-ID": name}) for name in "abc"}
    assert len(set(homes.values())) == 3
    assert {name: served_by(router, headers={"x-session-id": name}) for name in "cab"} == homes
    workers[0].stop()
    (new_home,) = {served_by(router, headers={"X-Session-ID": "a"}) for _ in range(4)}
    assert new_home != homes["a"]
    assert router.metric("worker_retries_total") == 1


def test_dp_sticky_keeps_a_session_that_uses_two_models_on_one_worker_of_each(scripted_worker, start_ready_router):
    workers = [scripted_worker(pages={"/v1/models": {"data": [{"id": model}]}}) for model in "aabb"]
    router = start_ready_router("--worker-urls", *workers, "--policy", "dp_sticky")
    served = [served_by(router, chat(model=model), headers={"X-Session-ID": "agent"}) for model in "ababab"]
    assert served == served[:2] * 3


@pytest.mark.parametrize("policy", ["cache_aware", "prefix_hash"])
def test_clients_that_escape_text_differently_share_a_worker(fleet, policy):
    router, _ = fleet(policy)
    for letter in "世界é😀ж<":
        escaped = json.dumps(chat(letter * 50)).replace("<", "\\u003c")
        plain = json.dumps(chat(letter * 50), ensure_ascii=False).encode()
        assert served_by(router, escaped) == served_by(router, plain)


def test_power_of_two_prefers_polled_tokens(fleet):
    router, (heavy, light) = fleet("power_of_two", "--load-poll-interval-secs", 0.02, count=2)
    heavy.pages["/get_load"] = [{"num_tokens": 40}, {"num_tokens": 40}]
    light.pages["/get_load"] = [{"num_tokens": 50}]
    eventually(lambda: {served_by(router) for _ in range(6)} == {light.url})
    del heavy.pages["/get_load"]
    eventually(lambda: {served_by(router) for _ in range(2)} == {heavy.url, light.url})

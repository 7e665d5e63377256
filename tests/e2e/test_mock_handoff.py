"""Prefill and decode in separate processes, with the test as their router."""

import socket

import pytest
from rig_mock import Call, chat, events, streamed_text

TO_PREFILL = {"do_remote_decode": True, "do_remote_prefill": False}


@pytest.fixture
def pair(worker):
    def start(protocol, *prefill_flags):
        prefill = worker("--role", "prefill", "--protocol", protocol, *prefill_flags)
        return prefill, worker("--role", "decode", "--protocol", protocol)

    return start


def room(prefill, number=2**63 - 1):
    return {"bootstrap_host": "127.0.0.1", "bootstrap_port": prefill.bootstrap_port, "bootstrap_room": number}


def short(**params):
    return chat(max_tokens=1, stream=False, kv_transfer_params=TO_PREFILL | params)


def vllm_params(prefill, rank=0):
    address = f"http://127.0.0.1:{prefill.bootstrap_port}"
    return {
        "do_remote_decode": False,
        "do_remote_prefill": True,
        "transfer_id": "xfer-1",
        "remote_bootstrap_addr": address,
        "remote_engine_id": Call(address, "/query").json()[str(rank)]["engine_id"],
    }


def atom_params(prefill, **more):
    info = prefill.get("/kv_transfer_info")
    assert (info["kv_role"], info["handshake_port"]) == ("kv_producer", prefill.bootstrap_port)
    params = prefill.send(short() | more).json()["kv_transfer_params"]
    added = {"remote_tp_size": info["tp_size"], "remote_dp_size": info["dp_size"], "remote_dp_rank": params["dp_rank"]}
    return params | added


def test_sglang_prefill_holds_its_reply_until_decode_has_the_transfer(pair):
    prefill, decode = pair("sglang")
    held = prefill.send(chat() | room(prefill))
    prefill.wait_for(waiting_requests=1, held_transfers=1)
    assert "in use" in prefill.send(chat() | room(prefill)).error(400)
    assert decode.send(chat() | room(prefill)).json()["choices"][0]["message"]["content"] == "the rack draws"
    assert held.json()["usage"]["completion_tokens"] == 1
    assert prefill.stats("transfers", "held_transfers", "open_requests") == [1, 0, 0]


def test_decode_may_come_first_and_reports_the_cached_tokens_of_prefill(pair):
    prefill, decode = pair("sglang", "--cache-tokens", 100, "--block-size", 1)
    body = chat(stream=True, stream_options={"include_usage": True}) | room(prefill)
    for cached in (0, 2):
        waiting = decode.send(body)
        prefill.wait_for(held_transfers=1)
        assert streamed_text(events(prefill.send(body).reply())) == "the"
        chunks = events(waiting.reply())
        assert streamed_text(chunks) == "the rack draws"
        assert chunks[-1]["usage"]["prompt_tokens_details"] == {"cached_tokens": cached}


def test_a_batch_has_a_room_for_each_item(pair):
    prefill, decode = pair("sglang")
    rooms = {name: [value, value] for name, value in room(prefill).items()}
    assert "its own room" in decode.send(chat(n=2) | rooms).error(400)
    rooms["bootstrap_room"] = [5, 6]
    assert "lists of 3" in decode.send(chat(n=3) | rooms).error(400)
    assert "lists of 2" in decode.send(chat(n=2) | room(prefill)).error(400)
    body = {"text": ["a b", "c"], "return_logprob": True, "sampling_params": {"max_new_tokens": 2}} | rooms
    replies = [call.json() for call in [prefill.send(body, "/generate"), decode.send(body, "/generate")]]
    assert [[len(item["meta_info"]["input_token_logprobs"]) for item in reply] for reply in replies] == [[2, 1], [0, 0]]
    assert [item["text"] for item in replies[1]] == ["the rack"] * 2


def test_vllm_decode_needs_the_engine_id_of_the_rank_that_prefilled(pair):
    prefill, decode = pair("vllm", "--dp-size", 2)
    prefill.send(short(transfer_id="xfer-1") | {"data_parallel_rank": 1}).json()
    assert "prefill has remote_engine_id=" in decode.send(chat(kv_transfer_params=vllm_params(prefill))).error(400)
    prefill.send(short(transfer_id="xfer-1") | {"data_parallel_rank": 1}).json()
    assert decode.send(chat(kv_transfer_params=vllm_params(prefill, 1))).json()["usage"]["completion_tokens"] == 3


def test_atom_decode_needs_every_field_and_takes_a_transfer_once(pair):
    prefill, decode = pair("atom", "--dp-size", 2, "--tp-size", 4)
    params = atom_params(prefill, data_parallel_rank=1)
    assert (params["remote_dp_rank"], params["remote_tp_size"]) == (1, 4)
    for name in params:
        fewer = {key: value for key, value in params.items() if key != name}
        assert f"'{name}'" in decode.send(chat(kv_transfer_params=fewer)).error(400)
    assert decode.send(chat(kv_transfer_params=params)).json()["usage"]["completion_tokens"] == 3
    assert "holds no transfer" in decode.send(chat(kv_transfer_params=params)).error(400)
    wrong = atom_params(prefill) | {"remote_tp_size": 1}
    message = decode.send(chat(kv_transfer_params=wrong)).error(400)
    assert "prefill has remote_tp_size=4, but decode was given remote_tp_size=1" in message


def test_a_wrong_hand_off_is_refused_by_name(pair):
    prefill, decode = pair("sglang")
    for body, words in [
        (chat(), "'bootstrap_room' is missing"),
        (short(), "'bootstrap_room' is missing"),
        (chat() | room(prefill, 9.2e18), "exact integer"),
        (chat() | room(prefill, 2**63), "exact integer"),
        (chat() | room(prefill, "7"), "exact integer"),
        (chat() | room(prefill) | {"bootstrap_port": 65536}, "port number"),
        (chat() | room(prefill) | {"bootstrap_host": "a\r\nb"}, "'bootstrap_host' must be"),
    ]:
        assert words in prefill.send(body).error(400)
        assert words in decode.send(body).error(400)

    prefill, decode = pair("vllm")
    good, params = short(transfer_id="x"), vllm_params(prefill)
    query = {"remote_bootstrap_addr": params["remote_bootstrap_addr"] + "/query"}
    for target, body, words in [
        (prefill, chat(), "'kv_transfer_params' must be an object"),
        (prefill, short(), "'transfer_id' is missing"),
        (prefill, good | {"stream": True}, "'stream' must be false"),
        (prefill, good | {"max_tokens": 2}, "'max_tokens' must be 1"),
        (prefill, good | {"max_completion_tokens": 2}, "'max_completion_tokens' must be 1"),
        (prefill, good | {"stream_options": {}}, "'stream_options' must be left out"),
        (prefill, good | {"kv_transfer_params": params}, "'do_remote_decode' must be true"),
        (decode, good, "'do_remote_decode' must be false"),
        (decode, chat(kv_transfer_params=params | query), "with no path"),
    ]:
        assert words in target.send(body).error(400)


def test_both_halves_fail_when_their_prompts_differ(pair):
    prefill, decode = pair("sglang")
    for call in [prefill.send(chat("a b") | room(prefill)), decode.send(chat("a c") | room(prefill))]:
        assert "prefill has prompt=2 tokens" in call.error(400)


def test_each_half_gives_up_on_the_other(pair):
    prefill, decode = pair("sglang", "--handoff-timeout-ms", 20)
    assert "no decode worker took transfer 1" in prefill.send(chat() | room(prefill, 1)).error(504)
    assert "prefill got no request for transfer 2" in decode.send(chat() | room(prefill, 2)).error(504)
    assert prefill.stats("held_transfers", "failed_requests") == [0, 1]


def test_what_befalls_prefill_shows_on_decode(pair):
    prefill, decode = pair("sglang", "--fault", "stall", "--max-context-length", 10)
    stalled, waiting = (target.send(chat() | room(prefill, 1)) for target in (prefill, decode))
    prefill.wait_for(running_requests=1)
    stalled.leave()
    assert waiting.error(500) == "prefill was cancelled"

    prefill.fault("die")
    with pytest.raises(ConnectionError):
        prefill.send(chat() | room(prefill, 2)).reply()
    assert decode.send(chat() | room(prefill, 2)).error(500) == "prefill died"

    too_long = chat(max_tokens=99) | room(prefill, 3)
    prefill.send(too_long).error(400)
    assert "prefill refused the request: the request needs 102 tokens" in decode.send(too_long).error(500)

    waiting = decode.send(chat() | room(prefill, 4))
    prefill.wait_for(held_transfers=1)
    prefill.process.kill()
    assert "no transfer from prefill" in waiting.error(502)
    assert decode.stats("open_requests", "failed_requests") == [0, 4]


def test_a_decode_request_that_is_cancelled_withdraws_its_claim(pair):
    prefill, decode = pair("sglang")
    waiting = decode.send(chat() | room(prefill))
    prefill.wait_for(held_transfers=1)
    waiting.leave()
    prefill.wait_for(held_transfers=0)
    for call in [target.send(chat() | room(prefill)) for target in (decode, prefill)]:
        call.json()


def test_decode_says_when_the_address_is_not_a_bootstrap_port(pair):
    prefill, decode = pair("sglang")
    own_port = {"bootstrap_port": int(prefill.url.rpartition(":")[2])}
    assert "not the bootstrap port" in decode.send(chat() | room(prefill) | own_port).error(502)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed_port = {"bootstrap_port": deaf.getsockname()[1]}
        assert "cannot connect" in decode.send(chat() | room(prefill) | closed_port).error(502)


def test_atom_prefill_refuses_a_batch_whose_reply_could_not_carry_the_hand_off(worker):
    prefill = worker("--role", "prefill", "--protocol", "atom")
    assert "a batch on /generate" in prefill.send(short() | {"text": ["a", "b"]}, "/generate").error(400)
    assert "kv_transfer_params" in prefill.send(short() | {"text": "a"}, "/generate").json()

"""Requests, worker scripts and waiting, for the router's tests."""

from rig_sweep import wait_until

CHAT = "/v1/chat/completions"
BACKENDS = ["sglang", "vllm", "atom"]
PATIENCE_S = 30


def chat(text="hello", **fields):
    return {"model": "m", "messages": [{"role": "user", "content": text}]} | fields


def token(text):
    return {"choices": [{"delta": {"content": text}}]}


def eventually(condition):
    return wait_until(condition, seconds=PATIENCE_S)


def waits(call):
    call.wait_for_cancel()


def streams_then_waits(call):
    call.begin_stream()
    call.event(token("a"))
    call.wait_for_cancel()


def fails(status, message="no"):
    return lambda call: call.reply({"error": {"message": message}}, status)

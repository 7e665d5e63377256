"""The official OpenAI client, the router, and two real llama-server processes."""

import re
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest


@pytest.fixture
def two_llamas(start_llama_server, start_ready_router):
    import openai  # It takes a second, which other tests should not pay.

    servers = [start_llama_server(), start_llama_server()]
    router = start_ready_router("--worker-urls", *servers, "--policy", "round_robin", "--disable-retries")
    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{router.url}/v1", api_key="none", max_retries=0, http_client=direct) as client:
        yield client, router, servers, openai


def generated_tokens(server):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("GET", "/metrics")
    return int(re.search(r"^llamacpp:tokens_predicted_total (\d+)", connection.getresponse().read().decode(), re.M)[1])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # For /v1/completions.
def test_the_openai_client_gets_the_same_text_streamed_and_not(two_llamas):
    client, router, servers, openai = two_llamas
    assert [model.id for model in client.models.list()] == ["tiny"]
    settings = {"model": "tiny", "max_tokens": 12, "temperature": 0, "extra_body": {"ignore_eos": True}}
    messages = [{"role": "user", "content": "héllo"}]

    whole = client.chat.completions.create(messages=messages, **settings)
    usage = {"include_usage": True}
    chunks = list(client.chat.completions.create(messages=messages, stream=True, stream_options=usage, **settings))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == whole.choices[0].message.content
    assert chunks[-1].usage.completion_tokens == whole.usage.completion_tokens == 12
    text = client.completions.create(prompt="once", **settings).choices[0].text
    assert (
        "".join(chunk.choices[0].text for chunk in client.completions.create(prompt="once", stream=True, **settings))
        == text
    )
    assert len(text) == 12

    # llama-server closes the connection after each stream, though its headers say that it will not.
    def finish_reason(_):
        return (
            list(client.chat.completions.create(messages=messages, stream=True, **settings))[-1]
            .choices[0]
            .finish_reason
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(finish_reason, range(40))) == ["length"] * 40
    assert [generated_tokens(server) for server in servers] == [22 * 12] * 2

    with pytest.raises(openai.BadRequestError, match="context"):
        client.completions.create(prompt="a" * 3000, **settings)
    router.wait_until_unloaded()
    assert router.metric("worker_errors_total") == 0
    assert b"llamacpp:tokens_predicted_total{worker_addr=" in router.get("/engine_metrics").raw

"""Hosted endpoints: TLS, proxies, keys, strict bodies, rate limits and bills."""

import base64
import json
import ssl
import subprocess
from types import SimpleNamespace

import pytest
from rig_scripted import codes, event, failures, stored_requests


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A server's TLS context and the file that trusts it, for each name."""
    folder = tmp_path_factory.mktemp("certificates")

    def make(label, name):
        pem, key = folder / f"{label}.pem", folder / f"{label}.key"
        command = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN={label} -addext subjectAltName={name}".split()
        subprocess.run([*command, "-out", pem, "-keyout", key], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem, key)
        return SimpleNamespace(context=context, file=pem)

    return SimpleNamespace(address=make("address", "IP:127.0.0.1"), name=make("name", "DNS:localhost"))


def assert_nowhere(secret, done, folder):
    assert secret not in done.stdout + done.stderr
    assert [path.name for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()] == []


def test_https_carries_large_prompts_on_reused_connections_and_threads(scripted, certificates, each_io):
    server = scripted(tls=certificates.address.context)
    load = "--isl 200000 --osl 50 --concurrency 2 --threads 2 --request-count 6 --ca-file"
    result = server.load(load, certificates.address.file)
    assert (result["input_tokens"], result["output_tokens"], server.connections) == (1_200_000, 300, 2)


@pytest.mark.parametrize(
    ("served", "trusted", "host", "words"),
    [
        ("address", None, "127.0.0.1", "not trusted"),
        ("address", "name", "127.0.0.1", "not trusted"),
        ("name", "name", "127.0.0.1", "another name"),
        ("address", "address", "localhost", "another name"),
    ],
)
def test_nothing_is_sent_to_a_server_with_a_bad_certificate(scripted, certificates, served, trusted, host, words):
    server = scripted(tls=getattr(certificates, served).context)
    trust = ["--ca-file", getattr(certificates, trusted).file] if trusted else []
    result = server.load("", *trust, url=f"https://{host}:{server.port}", status=1)
    assert words in result["failures"]["tls"]["example"]
    assert (server.calls, "gave_up" in codes(result["verdict"]["reasons"])) == ([], True)


def test_https_to_a_plain_server_and_a_bad_ca_file_say_so(wattmark, scripted, tmp_path):
    url = wattmark.mock().replace("http:", "https:")
    assert "TLS" in scripted().load("--request-timeout 2", url=url, status=1)["failures"]["tls"]["example"]
    (tmp_path / "ca.pem").write_text("not a certificate")
    assert "ca.pem: error" in wattmark.run(*scripted().command("--ca-file ca.pem", url), status=2).stderr


def test_https_proxy_gets_a_tunnel_and_its_password_but_not_the_key(
    wattmark, scripted, proxy_to, certificates, tmp_path, each_io
):
    server = scripted(tls=certificates.name.context)
    proxy = proxy_to(server)
    env = {"HTTPS_PROXY": f"http://me:pass%2Fword@127.0.0.1:{proxy.port}", "OPENAI_API_KEY": "sk-secret"}
    command = server.command(f"--ca-file {certificates.name.file} --json", f"https://localhost:{server.port}")
    done = wattmark.run(*command, env=env, status=None)
    result = json.loads(done.stdout)
    assert (result["requests"]["completed"], "proxy" in codes(result["verdict"]["warnings"])) == (10, True)
    [(target, headers)] = proxy.asked
    assert target == f"localhost:{server.port}"
    assert headers["proxy-authorization"] == "Basic " + base64.b64encode(b"me:pass/word").decode()
    assert "proxy-authorization" not in server.calls[0].headers
    assert b"sk-secret" not in proxy.relayed + str(headers).encode()
    assert_nowhere("pass%2Fword", done, tmp_path)
    assert_nowhere("pass/word", done, tmp_path)


def test_no_proxy_goes_round_a_proxy_that_would_refuse(scripted, proxy_to, certificates):
    server = scripted(tls=certificates.address.context)
    proxy = proxy_to(server, status=407)
    load, env = f"--ca-file {certificates.address.file}", {"https_proxy": proxy.url}
    assert server.load(load, env=env | {"NO_PROXY": "other.test,127.0.0.0/8"})["requests"]["completed"] == 10
    assert proxy.asked == []
    assert "407" in server.load(load, env=env, status=1)["failures"]["proxy"]["example"]


def test_secrets_reach_the_server_and_no_store_output_or_export_though_it_quotes_them(wattmark, scripted, tmp_path):
    async def script(call):
        quoted = [call.target, call.headers["authorization"], call.headers["cookie"], call.body["auth"]]
        await (call.answer() if call.number % 2 else call.reply(400, {"error": {"message": f"bad {quoted}"}}))

    server = scripted(script)
    flags = """--endpoint /v1/chat/completions?sig=hush-1 --extra-body {"auth":{"api_key":"hush-2"}}
        --setting api_key=hush-3 --artifact-dir out --vllm-result out/vllm.json --header"""
    command = [*server.command(flags, server.url + "?key=hush-4"), "Cookie: a=hush-5; b=hush-6"]
    done = wattmark.run(*command, env={"OPENAI_API_KEY": "hush-7\n"}, status=1)
    headers = server.calls[0].headers
    assert (headers["authorization"], headers["cookie"]) == ("Bearer hush-7", "a=hush-5; b=hush-6")
    assert "Bearer ***" in done.stdout
    assert len(list((tmp_path / "out").iterdir())) == 4
    assert_nowhere("hush", done, tmp_path)


def test_a_password_in_the_url_is_sent_as_basic_and_kept_nowhere(wattmark, scripted, tmp_path):
    server = scripted(lambda call: call.reply(401, {"error": call.headers["authorization"]}))
    done = wattmark.run(*server.command("--duration 3600", f"http://me:hush-hush@127.0.0.1:{server.port}"), status=1)
    encoded = base64.b64encode(b"me:hush-hush").decode()
    assert (server.calls[0].headers["authorization"], len(server.calls)) == (f"Basic {encoded}", 16)
    assert_nowhere("hush", done, tmp_path)
    assert_nowhere(encoded, done, tmp_path)


def test_the_model_is_the_servers_first_and_a_refusal_to_list_points_at_the_key(wattmark, scripted):
    server = scripted()
    load = ["load", "--url", server.url + "/api/v1/", "--isl", 8, "--osl", 2]
    assert wattmark.json(*load, status=None)["model"] == server.calls[0].body["model"] == "listed"
    assert server.calls[0].target == "/api/v1/chat/completions"
    server.listing = 401, {}
    assert "OPENAI_API_KEY" in wattmark.run(*load, status=1).stderr


USUAL = {"model": "m", "stream": True, "stream_options": {"include_usage": True}, "ignore_eos": True, "max_tokens": 2}


@pytest.mark.parametrize(
    ("flags", "gone", "added"),
    [
        ("", "", {}),
        ("--omit-field ignore_eos,stream_options --omit-field model", "ignore_eos stream_options model", {}),
        ("--omit-field stream,model", "stream stream_options model", {}),
        ("--omit-field max_tokens", "max_tokens ignore_eos", {}),
        ("--max-tokens-field max_completion_tokens", "max_tokens", {"max_completion_tokens": 2}),
        ("--extra-body max_tokens=3 --extra-body user=me", "", {"max_tokens": 3, "user": "me"}),
        ("--extra-body ignore_eos=false", "", {"ignore_eos": False}),
    ],
)
def test_any_body_field_can_be_left_out_or_replaced(scripted, flags, gone, added):
    server = scripted()
    assert server.load(f"--request-count 1 {flags}")["requests"]["completed"] == 1
    body = server.calls[0].body
    assert len(body.pop("messages")) == 1
    assert body == {name: value for name, value in USUAL.items() if name not in gone.split()} | added


def test_429_is_throttling_and_its_retry_after_holds_the_lane(scripted, tmp_path):
    server = scripted(lambda call: call.reply(429, {}, "Retry-After: 0.2\r\n") if call.number == 1 else call.answer())
    result = server.load("--request-count 3", status=1)
    assert (failures(result), codes(result["verdict"]["reasons"])[0]) == ({"throttled": 1}, "throttled")
    _, throttled, after = stored_requests(tmp_path)
    assert after["sent_ns"] - throttled["ended_ns"] >= 0.2e9


@pytest.mark.parametrize("threads", [1, 2])
def test_the_bill_stays_under_its_cap_with_probes_and_warm_up(scripted, threads):
    server = scripted()
    load = f"--isl 90 --osl 10 --calibrate --warmup-request-count 3 --concurrency 4 --threads {threads} --duration 3600"
    result = server.load(f"{load} --max-total-tokens 2000")
    assert 1900 < sum(len(call.words) + call.body["max_tokens"] for call in server.calls) <= 2000
    assert "token_cap" in codes(result["verdict"]["warnings"])


def test_under_a_cap_on_the_bill_a_prompt_without_a_length_is_capped_but_may_end(scripted, tmp_path):
    (tmp_path / "prompts.jsonl").write_text('{"text": "Hello"}')
    server = scripted(lambda call: call.answer(completion_tokens=3))
    result = server.load("--prompts prompts.jsonl --max-total-tokens 5000")
    assert (server.calls[0].body["max_tokens"], "ignore_eos" in server.calls[0].body) == (1024, False)
    assert "short_replies" not in codes(result["verdict"]["warnings"])


@pytest.mark.parametrize("delta", [{"refusal": "no", "content": None}, {"function_call": {"arguments": "{"}}])
def test_every_kind_of_delta_is_timed_and_a_ping_is_not(scripted, delta):
    async def script(call):
        await call.send(b"event: ping\r\ndata: 2026-01-01 10:00:00\r\n\r\n")
        await call.end(event({"choices": [{"delta": delta}]}) * 2)

    result = scripted(script).load("--request-count 1")
    assert (failures(result), result["itl_ms"]["count"]) == ({}, 1)

"""Reading the server's Prometheus metrics during a run."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

REPLY = {
    "choices": [{"message": {"content": "a"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 5, "completion_tokens": 1},
}


@pytest.fixture
def serve():
    """Starts a server that answers every chat. `page(server)` gives its metrics: text, a status, or None to hang."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def answer(self, text):
            self.send_response(200)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.server.chats += 1
            self.answer(json.dumps(REPLY))

        def do_GET(self):
            self.server.scrapes.append((self.path, self.headers))
            page = self.server.page(self.server)
            if page is None:
                over.wait()
            elif isinstance(page, int):
                self.send_error(page)
            else:
                self.answer(page)

        def log_message(self, *_):
            pass

    with ExitStack() as servers:

        def start(page):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.page, server.chats, server.scrapes = page, 0, []
            server.url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            servers.callback(server.shutdown)
            return server

        yield start
        over.set()


def counting(server):
    return f"vllm:generation_tokens_total {100 + server.chats}\n"


def figures_and_warnings(wattmark, url, *flags):
    ours = wattmark.json("profile", "-m", "m", "-u", url, "--isl", 5, *flags, status=None)["wattmark"]
    return ours["server_metrics"], [text for text in ours["verdict"]["warnings"] if text.startswith("server_metrics")]


def test_llama_servers_own_counts_equal_ours(wattmark, llama_server):
    load = """--isl 200 --osl 30 --streaming --concurrency 8 --request-count 16 --warmup-request-count 2
        --extra-inputs ignore_eos:true,cache_prompt:false"""
    summary = wattmark.json("profile", "-m", "tiny", "-u", llama_server.url, *load.split(), status=None)
    figures = summary["wattmark"]["server_metrics"]
    assert (figures["prompt_tokens"], figures["generated_tokens"]) == (summary["total_isl"]["avg"], 16 * 30)
    assert "prefix_cache_hit_ratio" not in figures


@pytest.mark.parametrize("drafts", [0, 2])
def test_newer_llama_servers_count_cached_tokens_apart_and_drafts_even_if_they_make_none(wattmark, serve, drafts):
    each = {"prompt_tokens": 2, "prompt_tokens_cached": 3, "spec_decode_num_drafts": drafts}
    each |= {"spec_decode_num_draft_tokens": 4 * drafts, "spec_decode_num_accepted_tokens": 3 * drafts}
    server = serve(lambda server: "".join(f"llamacpp:{name}_total {n * server.chats}\n" for name, n in each.items()))
    load = "--model m --endpoint-type completions --isl 5 --osl 1 --request-count 1 --no-calibrate"
    result = wattmark.json("load", "--url", server.url, *load.split(), status=None)
    assert result["server_metrics"] == {
        "prompt_tokens": 2,
        "prefix_cache_hit_tokens": 3,
        "prefix_cache_query_tokens": 5,
        "prefix_cache_hit_ratio": 0.6,
        "speculative_steps": drafts,
        "speculative_draft_tokens": 4 * drafts,
        "speculative_accepted_tokens": 3 * drafts,
    }
    assert any(text.startswith("speculative_decoding") for text in result["verdict"]["warnings"]) == (drafts > 0)


def test_the_key_goes_to_the_target_alone_and_endpoints_stay_apart(wattmark, serve):
    target, other = serve(counting), serve(counting)
    secrets = ["--api-key", "sk-one", "-H", "X-Key:sk-two"]
    figures, warnings = figures_and_warnings(wattmark, target.url + "/v1", *secrets, "--server-metrics", other.url)
    assert figures == {f"{target.url}/metrics generated_tokens": 10, f"{other.url}/metrics generated_tokens": 0}
    assert warnings == []
    assert {(path, headers["Authorization"]) for path, headers in target.scrapes} == {("/metrics", "Bearer sk-one")}
    assert not [headers for _, headers in other.scrapes if "sk-" in str(headers)]


@pytest.mark.parametrize("page", [404, "<html>\n<p>Welcome</p>\n</html>"])
def test_a_server_without_metrics_is_asked_once_and_quietly(wattmark, serve, page):
    server = serve(lambda _: page)
    assert figures_and_warnings(wattmark, server.url) == ({}, [])
    assert len(server.scrapes) == 1


def test_an_endpoint_that_never_answers_is_a_warning_not_a_stall(wattmark, serve):
    target, stuck = serve(counting), serve(lambda _: None)
    figures, (warning,) = figures_and_warnings(wattmark, target.url, "--server-metrics", stuck.url)
    assert figures == {"generated_tokens": 10}
    assert warning.startswith(f"server_metrics_unavailable: {stuck.url}/metrics")


def test_an_endpoint_that_asks_for_a_key_gets_none_and_the_warning_says_what_to_do(wattmark, serve):
    target, worker = serve(lambda _: 403), serve(lambda _: 401)
    flags = ["--api-key", "sk-one", "--server-metrics", target.url, worker.url]
    _, (own, other) = figures_and_warnings(wattmark, target.url, *flags)
    assert own.endswith("(it answered HTTP 403); give a key that it accepts with --api-key")
    assert "HTTP 401" in other
    assert "start this server without a key" in other
    assert {headers["Authorization"] for _, headers in worker.scrapes} == {None}


def test_totals_are_absent_without_a_last_reading(wattmark, serve):
    server = serve(lambda server: counting(server) if server.chats < 10 else 503)
    figures, (warning,) = figures_and_warnings(wattmark, server.url)
    assert figures == {}
    assert "HTTP 503" in warning


def test_a_preemption_that_each_sglang_rank_reports_counts_once(wattmark, serve):
    line = 'sglang:num_retracted_requests_total{{dp_rank="{}",tp_rank="{}"}} {}\n'
    server = serve(lambda server: "".join(line.format(rank // 4, rank, 3 * server.chats) for rank in range(8)))
    load = f"load --url {server.url} --model m --isl 8 --osl 1 --request-count 1 --no-calibrate"
    assert wattmark.json(*load.split(), status=None)["server_metrics"] == {"preempted_requests": 6}
    assert server.scrapes[0][1]["Accept"] == "text/plain; version=0.0.4"

"""The start of Mooncake's real conversation trace, against a real server."""

import json
from itertools import islice

import pytest

ENTRIES, CONTEXT = 200, 2048


def test_the_rows_that_fit_the_context_replay(wattmark, shared_data, start_llama_server):
    trace = shared_data("load/mooncake/conversation_trace.jsonl")
    with trace.open() as lines:
        rows = [json.loads(line) for line in islice(lines, ENTRIES)]
    fitting = [row for row in rows if row["input_length"] + row["output_length"] <= CONTEXT]
    # Lengths are calibrated, not exact, so the server gets a little room to spare.
    server = start_llama_server(slots=2, context_tokens=CONTEXT + 256)

    replay = ["--trace", trace, "--trace-entries", ENTRIES, "--max-context-length", CONTEXT, "--concurrency", 2]
    point = wattmark.json("load", "--url", server.url, "--model", server.model, *replay)
    assert point["requests"] == {"sent": len(fitting), "completed": len(fitting), "failed": 0, "unfinished": 0}
    assert point["output_tokens"] == sum(row["output_length"] for row in fitting)
    assert point["input_tokens"] == pytest.approx(sum(row["input_length"] for row in fitting), rel=0.02)
    assert point["cached_tokens"] > 0

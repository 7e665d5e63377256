"""What every command's flags have in common."""

import pytest


@pytest.mark.parametrize(
    ("first", "last", "streams"), [("--no-stream", "--stream", True), ("--stream", "--no-stream", False)]
)
def test_the_last_of_two_opposed_flags_wins(wattmark, first, last, streams):
    load = ["--isl", 8, "--osl", 2, "--request-count", 1]
    result = wattmark.json("load", "--url", wattmark.mock(), *load, first, last, status=None)
    assert (result["ttft_ms"] is not None) is streams


def test_help_names_a_negating_flag_plainly(wattmark):
    assert "--stream,--no-stream " in wattmark.run("load", "--help").stdout


def test_vllms_flags_may_have_underscores(wattmark):
    flags = ["--base_url", wattmark.mock(), "--num_prompts=2", "--random_input_len", 8, "--random_output_len", 2]
    wattmark.run("bench", "serve", "--model=a_b", *flags, status=None)
    [point] = wattmark.json("report")["points"]
    assert (point["model"], point["requests"]["completed"]) == ("a_b", 2)

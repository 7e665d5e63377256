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

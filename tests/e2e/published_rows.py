"""InferenceX's published rows, as their files have them."""

import re
from collections import defaultdict

FILES = ("inferencex/published/benchmarks-history.json", "inferencex/published/benchmarks.json")


def series_in(rows):
    """The rows of each curve and run, by lengths, series name and run."""
    found = defaultdict(dict)
    for row in rows:
        run, attempt = map(int, re.search(r"/runs/(\d+)/attempts/(\d+)", row["run_url"]).groups())
        words = [row["hardware"], row["framework"], row["precision"], row["spec_method"]]
        name = " ".join(words + ["disaggregated"] * row["disagg"]).replace(" none", "")
        layout = tuple(value for key, value in sorted(row.items()) if re.search("prefill|decode|conc|multinode", key))
        found[row["isl"], row["osl"], name, run][layout] = row | {"attempt": attempt}
    return {key: list(by_layout.values()) for key, by_layout in found.items()}

"""The results as Markdown, and their place in docs/performance.md."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from speed.clients import CLIENTS
from speed.figures import TITLES, Figures, Target, rounded
from speed.measure import Run

BEGIN, END = "<!-- bench/run --publish writes from here -->\n", "<!-- to here -->\n"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    rule = ["---", *["---:"] * (len(head) - 1)]
    return [*("| " + " | ".join(row) + " |" for row in [head, rule, *rows]), ""]


def notes(runs: Sequence[Run]) -> list[str]:
    lines: dict[str, None] = {}  # Repeats say the same thing once.
    for run in runs:
        who = f"- {CLIENTS[run.client].title} in `{run.scenario}`"
        if run.problem:
            lines[f"{who}: {run.problem}."] = None
        if run.invalid_because:
            codes = ", ".join(f"`{reason.partition(':')[0]}`" for reason in run.invalid_because)
            lines[f"{who} called its own run invalid: {codes}."] = None
    return [*lines, ""] if lines else []


def markdown(setting: str, runs: Sequence[Run], figures: Figures, targets: Sequence[Target]) -> str:
    verdicts = {True: "yes", False: "**no**", None: ""}
    clients = [client for client in CLIENTS if any(client in values for values in figures.values())]
    target_rows = [[it.claim, it.measured or "not measured", it.bound, verdicts[it.met]] for it in targets]
    figure_rows = [
        [TITLES[name], *(rounded(values[client]) if client in values else "" for client in clients)]
        for name, values in figures.items()
        if values
    ]
    return "\n".join(
        [
            *table(["wattmark", "Measured", "Target", "Met"], target_rows),
            *table(["Figure", *(CLIENTS[client].title for client in clients)], figure_rows),
            *notes(runs),
            setting,
            "",
        ]
    )


def publish(page: Path, tables: str, chart: str) -> None:
    before, begin, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"error: {page} lacks the lines {BEGIN.strip()} and {END.strip()}")
    picture = page.with_suffix(".svg")
    picture.write_text(chart)
    image = f"![Chunks per CPU-second, TTFT error, memory and start-up time of each client]({picture.name})"
    page.write_text(f"{before}{begin}\n{image}\n\n{tables}\n{end}{after}")

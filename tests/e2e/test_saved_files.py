"""Every reader, on its file as people, Windows and spreadsheets save it: the same result, or the cause by name."""

import csv
import gzip
import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from rig_ingest import bench, bundle, row


@dataclass
class Reader:
    name: str  # Of the file. Its ending says which ways of saving apply.
    text: str
    command: str  # FILE stands for the file, and URL for a mock.
    pick: Callable
    expected: object


def lines(*objects):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in objects)


def first_point(result):
    return result["points"][0]


MATRIX = """\
models:
  modèle:
    backend: mock
    suites:
      s:
        - name: "first"
          isl: [1024]
          osl: 64
          concurrency: [1, 2]
          server: {common_args: {extra_args: --output-tokens 32}}
"""
RULES = 'jobs:\n  unit: # Café\n    paths: ["src/**"]\n  docs:\n    paths: ["docs/**"]\n'
HARDWARE = 'power_model:\n  revision: "café"\n  chassis_pue: 1.22\n'
CATALOG = {"model_name": "modèle", "model_path": "a/b", "env_vars": "", "runner": "r", "test_level": "pr"}
LOG = "timestamp,index,name,power.draw [W]\n" + "".join(
    f"2026-03-25 10:00:0{second},0,Café GPU,{1200.5 + second} W\n" for second in range(3)
)
METER = "time,note,power_w\n" + "".join(f"2026-03-25 10:0{m}:00,café,{7700.5 + 200 * m}\n" for m in range(4))
AIPERF = (
    "Metric,avg,note\nRequest Latency (ms),1200.5,café\nRequest Count,4,\nOutput Token Throughput (tokens/sec),80.5,\n"
)
LOAD = "load --url URL --model m --concurrency 1 --no-calibrate --no-server-metrics --db FILE.db --trace FILE"
INGEST = "ingest FILE --db FILE.db"

READERS = {
    "matrix": Reader(
        "m.yaml",
        MATRIX,
        "matrix FILE",
        lambda result: [(case["model"], case["name"], case["roles"][0]["argv"][-1]) for case in result["cases"]],
        [("modèle", "first", "32")],
    ),
    "ci rules": Reader(
        "r.yaml",
        RULES,
        "ci select --rules FILE --event event.json --event-name push --path src/a.c",
        lambda result: result["run"],
        ["unit"],
    ),
    "hardware overrides": Reader(
        "h.yaml",
        HARDWARE,
        "power --hardware b200 --gpu-w 5600 --hardware-file FILE",
        lambda result: re.search(r'"pue": ([\d.]+)', json.dumps(result))[1],
        "1.22",
    ),
    "model names": Reader(
        "n.yaml",
        'a/b: c\nopenai/gpt-oss-120b: "café"\n',
        "ingest bench.json --db FILE.db --model-table FILE",
        lambda result: first_point(result)["model"],
        "café",
    ),
    "trace": Reader(
        "t.jsonl",
        lines(*({"id": "é", "input_length": 600, "output_length": 2, "hash_ids": [1, last]} for last in (2, 3))),
        LOAD,
        lambda result: (result["input_tokens"], result["output_tokens"]),
        (1200, 4),
    ),
    "prompts": Reader(
        "p.jsonl",
        lines({"text": "café", "output_length": 2}, {"text": "tea", "output_length": 3}),
        LOAD,
        lambda result: (result["input_tokens"], result["output_tokens"]),
        (2, 5),
    ),
    "accuracy questions": Reader(
        "q.jsonl",
        lines({"question": "Café?", "answer": "####7"}, {"question": "Tea?", "answer": "####8"}).replace(
            "####", "#### "
        ),
        "eval gsm8k --url URL --fewshot 0 --max-tokens 1 --no-server-metrics --db FILE.db --data FILE",
        lambda result: result["total"],
        2,
    ),
    "accuracy catalog": Reader(
        "c.json",
        json.dumps([CATALOG | {"accuracy_threshold": 0.73}], indent=1, ensure_ascii=False),
        "eval catalog FILE",
        lambda result: [(model["model_name"], model["threshold"]) for model in result["models"]],
        [("modèle", 0.73)],
    ),
    "result": Reader(
        "b.json",
        json.dumps(bench(model_id="modèle"), indent=1, ensure_ascii=False),
        INGEST,
        lambda result: (first_point(result)["model"], first_point(result)["output_tokens_per_s"]),
        ("modèle", 200),
    ),
    "result rows": Reader(
        "rows.jsonl",
        lines(row(note="café"), row(conc=16)),
        INGEST,
        lambda result: sorted(point["concurrency"] for point in result["points"]),
        [8, 16],
    ),
    "AIPerf table": Reader(
        "a.csv",
        AIPERF,
        INGEST,
        lambda result: (first_point(result)["e2e_ms"]["mean"], first_point(result)["output_tokens_per_s"]),
        (1200.5, 80.5),
    ),
    "power log": Reader(
        "g.csv",
        LOG,
        "telemetry digest FILE",
        lambda result: [(gpu["samples"], gpu["energy_j"]) for gpu in result["gpus"]] + [result["skipped_rows"]],
        [(3, 2403), 0],
    ),
    "meter log": Reader(
        "w.csv",
        METER,
        "power --hardware b200 --gpu-w 5600 --meter FILE --meter-time-zone UTC --meter-from 2026-03-25T10:01:00Z",
        lambda result: round(result["meter"]["meter_w"], 3),
        8100.5,
    ),
    "power batch": Reader(
        "batch.csv",
        "hardware,gpu_w,pue,note\nb200,5600.5,1.25,café\nh100,4000,1.3,x\n",
        "power --batch FILE",
        lambda result: [(one["hardware"], one["gpu_w"], one["pue"], one["status"]) for one in result["cases"]],
        [("b200", 5600.5, 1.25, "ok"), ("h100", 4000, 1.3, "ok")],
    ),
}


def resaved(text, cell=lambda value: value, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([cell(value) for value in cells] for cells in csv.reader(io.StringIO(text)))
    return out.getvalue()


def european(text, thousands=""):
    def number(found):
        return f"{int(found[1]):,}".replace(",", thousands) + "," + found[2]

    return resaved(text, lambda value: re.sub(r"(\d+)\.(\d+)", number, value), delimiter=";")


def dated(spelling):
    return lambda text: resaved(text, lambda value: re.sub(r"2026-03-25 (\S+)", spelling, value))


def workbook(_):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return content.getvalue()


ALL, JSON, TABLES, YAML = ("",), (".json", ".jsonl"), (".csv",), (".yaml",)
DATED = ("g.csv", "w.csv")
# Each way: the files that it applies to, the change, and the words of its refusal if it is refused.
WAYS = {
    "clean": (ALL, lambda text: text, None),
    "BOM and CRLF": (ALL, lambda text: "\ufeff" + text.replace("\n", "\r\n"), None),
    "CR": (ALL, lambda text: text.replace("\n", "\r"), None),
    "PowerShell's UTF-16": (ALL, lambda text: text.replace("\n", "\r\n").encode("utf-16"), None),
    "UTF-16 with no mark": (ALL, lambda text: text.encode("utf-16-be"), None),
    "empty lines": (ALL, lambda text: "\n" + text.replace("\n", "\n\n"), None),
    "Windows-1252": (ALL, lambda text: text.encode("cp1252"), "Windows-1252"),
    "UTF-32": (ALL, lambda text: text.encode("utf-32"), "it is UTF-32"),
    "gzip": (ALL, lambda text: gzip.compress(text.encode()), "unpack it with gunzip"),
    "a workbook": (ALL, workbook, "an .xlsx workbook"),
    "TextEdit's rich text": (ALL, lambda text: "{\\rtf1\\ansi " + text + "}", "rich text"),
    "no-break spaces": (YAML + TABLES, lambda text: text.replace(" ", "\u00a0"), None),
    "no-break spaces in JSON": (JSON, lambda text: text.replace(": ", ":\u00a0"), "no-break spaces"),
    "curly quotes": (YAML + JSON, lambda text: re.sub(r'"(.*?)"', r"“\1”", text), "curly quotes"),
    "single quotes": (JSON, lambda text: text.replace('"', "'"), "double quotes"),
    "a last comma": (JSON, lambda text: text.replace("}", ",}"), "remove the comma"),
    "a comment": (JSON, lambda text: text.replace("{", "{/* old */"), "remove the comment"),
    "tabs for indents": (("m.yaml", "r.yaml", "h.yaml"), lambda text: text.replace("  ", "\t"), "not tabs"),
    "semicolons and decimal commas": (TABLES, european, None),
    "French thousands": (TABLES, lambda text: european(text, "\u202f"), None),
    "sep=": (TABLES, lambda text: "sep=|\n" + resaved(text, delimiter="|"), None),
    "Excel's Unicode text": (TABLES, lambda text: resaved(text, delimiter="\t").encode("utf-16"), None),
    "all quoted": (TABLES, lambda text: resaved(text, quoting=csv.QUOTE_ALL), None),
    "padded cells": (TABLES, lambda text: resaved(text, lambda value: f"\u00a0{value} "), None),
    "upper case": (TABLES, str.upper, None),
    "empty rows and columns": (TABLES, lambda text: text.replace("\n", ",,\n,,,,\n"), None),
    "a title": (TABLES, lambda text: "Export of rack 7,,\nMade on 2026-03-26,,\n\n" + text, None),
    "American dates": (DATED, dated("3/25/2026 \\1\u202fAM"), None),
    "German dates": (DATED, dated(r"25.03.2026 \1"), None),
    "British dates": (DATED, dated(r"25/03/2026, \1"), None),
    "a spreadsheet's dates": (DATED, dated(r"25-Mar-26 \1"), None),
    "dates in words": (DATED, dated(r"March 25, 2026 \1"), None),
}
# A log is read past a damaged byte: its readings are digits in any code page.
READ_ALL_THE_SAME = {("power log", "Windows-1252")}


@pytest.mark.parametrize("kind", READERS)
def test_a_file_gives_the_same_result_however_it_was_saved_or_names_the_cause(wattmark, subtests, kind):
    reader = READERS[kind]
    (wattmark.folder / "bench.json").write_text(json.dumps(bench()))
    (wattmark.folder / "event.json").write_text(json.dumps({"ref": "refs/heads/main", "after": "b" * 40}))
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0) if "URL" in reader.command else ""
    for number, (way, (endings, save, refusal)) in enumerate(WAYS.items()):
        if not reader.name.endswith(endings):
            continue
        name, content = f"{number}-{reader.name}", save(reader.text)
        (wattmark.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        done = wattmark.run(*reader.command.replace("FILE", name).replace("URL", url).split(), "--json", status=None)
        with subtests.test(way):
            if refusal and (kind, way) not in READ_ALL_THE_SAME:
                assert (done.returncode, name in done.stderr, refusal in done.stderr) == (2, True, True), done.stderr
                continue
            assert done.returncode != 2, done.stderr
            stored = reader.command.startswith("ingest")
            result = wattmark.json("report", "--db", f"{name}.db") if stored else json.loads(done.stdout)
            assert reader.pick(result) == reader.expected


def test_a_bundle_in_utf16_is_stored_as_a_clean_one(ingest):
    files = bundle("job/power", {"node": ("agg", 500)}) | {"job/result.json": bench()}
    ingest.files(
        {name: (text if isinstance(text, str) else json.dumps(text)).encode("utf-16") for name, text in files.items()},
        "--gpus",
        1,
    )
    (point,) = ingest.points()
    assert point["power"]["avg_power_w"] == 500


def test_a_key_in_a_utf16_file_is_masked_too(ingest):
    content = json.dumps(bench(command="serve --api-key sk-0123456789")).encode("utf-16")
    (warning,) = ingest.files({"a.json": content})["warnings"]
    assert "masked in the stored copy" in warning["problem"]

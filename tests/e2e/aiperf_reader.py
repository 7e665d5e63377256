"""Run by AIPerf's own interpreter: reads export folders with AIPerf's code, and prints what that makes of them."""

import json
import sys
from pathlib import Path

import numpy
from aiperf.analysis import sweepline, sweepline_kv_cache
from aiperf.common.models.export_models import JsonExportData, TimesliceCollectionExportData
from aiperf.common.models.record_models import MetricRecordInfo
from aiperf.plot.core.data_loader import DataLoader


def time_weighted(records):
    """AIPerf's step functions of these records. Times start near zero, since it holds them as floats."""
    origin = min(record.metadata.request_start_ns for record in records)
    start = numpy.array([record.metadata.request_start_ns - origin for record in records], float)
    end = numpy.array([record.metadata.request_end_ns - origin for record in records], float)
    ttft, isl, osl = (
        numpy.array([record.metrics[tag].value for record in records], float)
        for tag in ("time_to_first_token", "input_sequence_length", "output_sequence_length")
    )
    first = start + (ttft * 1e6).round()
    gaps = [record.metrics["inter_chunk_latency"].value for record in records]
    counts = numpy.array([len(row) for row in gaps])
    chunks = (numpy.concatenate(gaps) * 1e6).round(), numpy.repeat(range(len(gaps)), counts), counts.cumsum() - counts

    prefill = sweepline.prefill_throughput_sweep_line(start, first, isl)
    decode = sweepline.throughput_sweep_line_icl(first, osl, *chunks)
    curves = sweepline.SweepLineCurves(
        *sweepline.concurrency_sweep_line(start, end),
        *decode,
        *prefill,
        *sweepline.concurrency_sweep_line(first, end),
        *sweepline.concurrency_sweep_line(start, first),
        *sweepline.total_throughput_sweep_line(start, first, end, isl, output_tokens=osl),
        *sweepline.throughput_per_user_sweep_line(first, end, *decode),
        *sweepline.prefill_throughput_per_user_sweep_line(start, first, *prefill),
        *sweepline_kv_cache.tokens_in_flight_sweep_line_icl(start, first, end, isl, osl, *chunks),
    )
    return {
        tag: result.model_dump(include={"avg", "std", "p50", "p90", "p99"})
        for tag, result in curves.compute_metrics(0, end.max()).items()
    }


def read(folder):
    JsonExportData.model_validate_json((folder / "profile_export_aiperf.json").read_text())
    for slices in folder.glob("*_timeslices.json"):
        TimesliceCollectionExportData.model_validate_json(slices.read_text())
    records = [MetricRecordInfo.model_validate_json(line) for line in (folder / "profile_export.jsonl").open()]
    good = [record for record in records if not record.error and record.metadata.benchmark_phase == "profiling"]
    run = DataLoader().load_run(folder)
    return {
        "model": run.metadata.model,
        "concurrency": run.metadata.concurrency,
        "errors": sum(record.error is not None for record in records),
        "slices": run.timeslices is not None,
        "time_weighted": time_weighted(good) if good else None,
    }


if __name__ == "__main__":
    print(json.dumps([read(Path(folder)) for folder in sys.argv[1:]]))

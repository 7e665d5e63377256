"""Runs, artifacts, telemetry, manifests and receipts."""

import copy

import pytest
from point_stores import get
from pytest import approx
from rig_ingest import START, bench, bundle, power_log, row, sha256, split_row


def job(suffix, concurrency, watts=500, **changes):
    return {
        f"run_5/bmk_{suffix}/agg.json": row(conc=concurrency, **changes),
        f"run_5/gpu_metrics_{suffix}/gpu_metrics.csv": power_log(watts),
        f"run_5/server_logs_{suffix}/server.log": f"{suffix} is ready\n",
    }


def listing(**minutes):
    artifacts = [
        {"id": 100 - minute, "name": name, "created_at": f"2026-05-01T00:{minute:02}:00Z"}
        for name, minute in minutes.items()
    ]
    return {"run_5/artifacts.json": {"total_count": len(artifacts), "artifacts": artifacts}}


def verify(wattmark, status=0):
    done = wattmark.run("db", "verify", status=status)
    return done.stdout + done.stderr


def test_artifacts_pair_by_their_exact_suffix_and_a_second_ingest_changes_nothing(ingest, wattmark):
    copies = {"run_5/results_bmk/agg_bmk.json": [row(conc=1, tput_per_gpu=7.0), row(conc=3)]}
    ingest.zip("run_5/gpu_metrics_eval_a.zip", {"gpu_metrics.csv": power_log(1)})
    outcome = ingest.files(job("a", 1) | job("a_1", 2) | copies)
    assert outcome["skipped_rows"] == {"copy_of_a_job_row": 1}
    assert [point["total_tokens_per_s"] for point in ingest.points()] == [4000] * 3
    assert ingest.links() == [
        ("gpu_metrics_a/gpu_metrics.csv", 1),
        ("gpu_metrics_a_1/gpu_metrics.csv", 2),
        ("gpu_metrics_eval_a/gpu_metrics.csv", None),
    ]
    assert ingest.sql("SELECT count(*) FROM file_links") == [(2,)]
    before = ingest.dump()
    assert ingest("run_5")["series"]["unchanged"] == 3
    assert ingest.dump() == before
    assert ingest("run_5/results_bmk")["skipped_rows"] == {"copy_of_a_job_row": 1}
    verify(wattmark)


@pytest.mark.parametrize("order", [["bmk_a", "gpu_metrics_a"], ["gpu_metrics_a", "bmk_a"]])
def test_siblings_find_each_other_across_calls(ingest, order):
    ingest.write(job("a", 1))
    for name in order:
        ingest(f"run_5/{name}")
    assert ingest.links() == [("gpu_metrics_a/gpu_metrics.csv", 1)]


def test_the_newest_retry_stands_with_only_its_own_siblings(ingest, wattmark):
    ingest.files(job("z", 1, tput_per_gpu=1.0) | listing(bmk_z=1))
    retry = job("b", 1, tput_per_gpu=2.0) | job("c", 1, output_tput_per_gpu=0) | listing(bmk_z=1, bmk_b=2, bmk_c=3)
    outcome = ingest.files(retry)
    assert (outcome["skipped_rows"], outcome["skipped_files"]) == ({"retried": 1}, {"of_a_retried_job": 2})
    assert [name for name, concurrency in ingest.links() if concurrency] == ["gpu_metrics_b/gpu_metrics.csv"]
    assert ingest("run_5/bmk_z", "run_5/artifacts.json")["skipped_rows"] == {"retried": 1}
    assert [point["total_tokens_per_s"] for point in ingest.points()] == [8]
    verify(wattmark)


def test_readers_see_the_highest_attempt_and_marks_stay_until_they_are_changed(ingest):
    ingest.files({"a.json": row(conc=2)}, "--run", 9, "--attempt", 2, "--unofficial", "--tag", "a=1")
    ingest.files({"b.json": row(conc=1)}, "--run", 9)
    ingest("a.json", "--run", 9, "--attempt", 2)
    assert [(p["concurrency"], p["run"]["unofficial"], p["tags"]) for p in ingest.points()] == [(2, True, {"a": "1"})]
    assert ingest.sql("SELECT count(*) FROM points") == [(2,)]
    ingest("a.json", "--run", 9, "--attempt", 2, "--official", "--append-only")
    assert [(point["run"]["unofficial"], point["run"]["append_only"]) for point in ingest.points()] == [(False, True)]


def test_a_changed_log_or_sidecar_replaces_its_series(ingest):
    sidecar = "run_5/gpu_metrics_a/context.json"
    ingest.files(job("a", 1) | {sidecar: {"a": 1, "b": 2}})
    assert ingest.files({sidecar: {"b": 2, "a": 1}})["series"]["unchanged"] == 1
    assert ingest.files({sidecar: {"b": 3, "a": 1}})["series"]["replaced"] == 1
    assert ingest.files({"run_5/gpu_metrics_a/gpu_metrics.csv": power_log(1, 2)})["series"]["replaced"] == 1
    assert ingest.sql("SELECT samples FROM telemetry") == [(30,)]
    assert ingest.links() == [("gpu_metrics_a/gpu_metrics.csv", 1)]


def test_an_audits_bundle_gives_a_series_for_each_host_unless_the_job_has_its_own(ingest):
    hosts = {"p": ("prefill", 300), "d": ("decode", 500)}
    files = {"run_5/bmk_m/agg.json": [split_row(conc=1), split_row(conc=2)]} | job("a", 3)
    ingest.files(files | bundle("run_5/power_audit_m/LOGS/power", hosts) | bundle("run_5/power_audit_a/power", hosts))
    assert [(name.split("/")[0], name[-2:], concurrency) for name, concurrency in ingest.links()] == [
        ("gpu_metrics_a", "sv", 3),
        *[("power_audit_m", host, concurrency) for host in ["/d", "/p"] for concurrency in [1, 2]],
    ]


def test_without_its_job_telemetry_links_by_a_validation_file_or_a_lone_row(ingest):
    rows = [row(conc=1, power_audit={"source": "power_validation_a.json"}), row(conc=2, offload_mode="on")]
    rows += [row(conc=3, offload_mode=mode) for mode in ["on", "disk"]]
    files = {"run_5/results_bmk/agg_bmk.json": rows, "run_5/power_audit_a/power_validation_a.json": {}}
    files |= {f"run_5/gpu_metrics_{suffix}/gpu_metrics.csv": power_log(1) for suffix in "abc"}
    outcome = ingest.files(
        files | {"run_5/gpu_metrics_b/agg.json": row(conc=2), "run_5/gpu_metrics_c/agg.json": row(conc=3)}
    )
    assert [concurrency for _, concurrency in ingest.links()] == [1, 2, None]
    assert any("only in offload" in warning["problem"] for warning in outcome["telemetry_warnings"])


def test_bad_telemetry_is_a_warning_and_the_point_stays(ingest, wattmark):
    files = {f"run_5/bmk_{suffix}/agg.json": row(conc=number) for number, suffix in enumerate("abc", 1)}
    files["run_5/gpu_metrics_a.zip"] = b"PK\x03\x04 cut short"
    files["run_5/gpu_metrics_b/gpu_metrics.csv"] = "timestamp, index, temperature.gpu\n1780000000, 0, 40\n"
    files["run_5/gpu_metrics_c/notes.txt"] = "nothing was recorded"
    outcome = ingest.files(files)
    assert (outcome["points"]["added"], len(outcome["telemetry_warnings"]), outcome["errors"]) == (3, 3, [])
    assert "power_column_missing" in verify(wattmark)


def test_a_raw_result_gets_the_energy_of_its_own_gpus_from_the_log_beside_it(ingest):
    files = {"out/tp2.json": bench(), "out/gpu.csv": power_log(400, 600, 70), "out/server.log": "ready\n"}
    files["out/earlier.csv"] = power_log(1, 1, start=START - 3600)
    warnings = ingest.files(files)["telemetry_warnings"]
    (point,) = ingest.points()
    assert point["power"]["power_invalid_reasons"] == ["expected_gpu_count_mismatch"]
    assert point["power"]["total_gpu_energy_j"] is None
    assert any("--gpu-ids" in warning["remedy"] for warning in warnings)

    ingest("out", "--gpu-ids", "0,1")
    ingest("out/tp2.json")
    power = ingest.points()[0]["power"]
    assert (power["total_gpu_energy_j"], power["avg_power_w"], power["joules_per_output_token"]) == (10000, 500, 5)
    assert ingest.links() == [("earlier.csv", None), ("gpu.csv", 4)]
    assert ingest.sql("SELECT count(*) FROM file_links") == [(1,)]


def test_each_result_of_a_folder_keeps_its_own_logs_and_no_copy_of_the_others(ingest):
    files = {"out/idle.csv": power_log(70, start=START - 3600)}
    for level in [1, 2, 3, 4]:
        start = START + 100 * level
        window = {"benchmark_start_time_unix": start, "benchmark_end_time_unix": start + 10}
        files |= {f"out/tp1_c{level}.json": bench(max_concurrency=level, **window)}
        files |= {f"out/tp1_c{level}_server.log": f"ready for {level}\n"}
        files |= {f"out/{level}.csv": power_log(100 * level, start=start)} if level < 4 else {}
    (warning,) = [one for one in ingest.files(files)["telemetry_warnings"] if one["file"].endswith(".json")]
    assert (warning["file"], "--time-zone" in warning["remedy"]) == ("out/tp1_c4.json", True)
    watts = {point["concurrency"]: point["power"] and point["power"]["avg_power_w"] for point in ingest.points()}
    assert watts == {1: 100, 2: 200, 3: 300, 4: None}
    assert ingest.links() == [("1.csv", 1), ("2.csv", 2), ("3.csv", 3), ("idle.csv", None)]
    logs = "SELECT name, pressure ->> 'concurrency' FROM files f, file_links, points p"
    logs += " WHERE f.id = file_id AND p.id = point_id ORDER BY 1"
    assert ingest.sql(logs) == [(f"tp1_c{level}_server.log", level) for level in [1, 2, 3, 4]]
    before = ingest.dump()
    ingest("out")
    assert ingest.dump() == before


def test_among_many_logs_a_result_finds_the_one_of_its_name_though_others_ran_with_it(ingest):
    files = {f"out/a{hour}.csv": power_log(70, start=START - 3600 * hour) for hour in [1, 2, 3]}
    files |= {"out/x_1.json": bench(max_concurrency=1), "out/x_1_gpu.csv": power_log(100)}
    files |= {"out/x_2.json": bench(max_concurrency=2), "out/gpu_x_2.csv": power_log(200)}
    ingest.files(files)
    assert {point["concurrency"]: point["power"]["avg_power_w"] for point in ingest.points()} == {1: 100, 2: 200}


@pytest.mark.parametrize("run", [[], ["--run", 3]])
def test_a_file_that_is_ingested_again_with_corrected_flags_stays_one_result(ingest, wattmark, run):
    scores = {"results": {"gsm8k": {"exact_match,strict-match": 0.5}}, "config": {"model_args": "model=m"}}
    files = {"out/a.json": bench(), "out/gpu.csv": power_log(400, 600), "scores.json": scores}
    ingest.files(files, *run, "--hardware", "H100", "--model", "mine", "--simulated", "--tp", 2, "--tag", "a=1")
    before = ingest.dump()
    assert (ingest("out", "scores.json", *run)["points"]["unchanged"], ingest.dump()) == (1, before)
    outcome = ingest("out", "scores.json", *run, "--hardware", "h200")
    assert (outcome["points"]["replaced"], outcome["evaluations"]["replaced"]) == (1, 1)
    assert ["hardware=h100" in one["problem"] for one in outcome["warnings"]] == [True, True]
    (point,) = ingest.points()
    assert (point["point_id"], point["hardware"], point["tags"]) == (1, "h200", {"a": "1"})
    assert (point["power"]["avg_power_w"], point["simulated"], ingest.links()[0][1]) == (500, True, 4)
    assert [one["deployment"]["hardware"] for one in ingest.evaluations()] == ["h200"]
    verify(wattmark)

    ingest("out/a.json", *run, "--tp", 4)
    assert [(point["gpus"], point["power"]) for point in ingest.points()] == [(4, None)]
    verify(wattmark)


def test_a_renamed_file_and_a_new_model_name_move_points_too(ingest, wattmark):
    rows = [row(conc=level, model="Lab/X", infmax_model_prefix=...) for level in [1, 2]]
    ingest.files({"tp4.json": bench(), "rows.json": rows})
    ingest.files({"tp8.json": bench(), "rows.json": rows}, "--model-name", "lab/x=x")
    found = sorted((point["model"], point["gpus"]) for point in ingest.points())
    assert found == [("gptoss120b", 8), ("x", 4), ("x", 4)]
    verify(wattmark)


def test_new_flags_move_neither_another_files_point_nor_one_that_the_ledger_names(ingest, wattmark):
    ingest.files({"a.json": bench()}, "--run", 1)
    ingest.files({"b.json": bench(output_throughput=300.0)}, "--run", 1)
    ingest("a.json", "--run", 1, "--fingerprint", "a")
    assert [point["output_tokens_per_s"] for point in ingest.points()] == [300, 200]
    wattmark.run("db", "override", "--point", 2, "--set", "ttft_ms.p50=1", "--reason", "r", "--yes")
    assert "stays beside" in ingest("a.json", "--run", 1, "--fingerprint", "b")["warnings"][0]["problem"]
    assert [point["ttft_ms"]["p50"] for point in ingest.points()] == [120, 1, 120]


def test_an_override_carries_the_figures_that_follow_from_it(ingest, wattmark):
    def override(*edits):
        wattmark.run("db", "override", "--run", 5, *edits, "--reason", "r", "--yes")
        verify(wattmark)
        assert ingest("run_5")["points"]["unchanged"] == 1
        (point,) = ingest.points()
        return point | point["power"]

    def figures(point, keys):
        return [point[key] for key in keys.split()]

    files = {"run_5/result.json": bench()} | bundle("run_5/power", {"p": ("prefill", 300), "d": ("decode", 500)})
    ingest.files(files, "--gpus", 2)
    point = override("--set", "power.decode_avg_power_w=700")
    assert figures(point, "decode_gpu_energy_j decode_joules_per_output_token prefill_avg_power_w") == [7000, 3.5, 300]
    assert figures(point, "total_gpu_energy_j avg_power_w joules_per_output_token") == [10000, 500, 5]
    assert figures(point, "p90_power_w workers") == [None, []]
    point = override("--set", "power.avg_power_w=250", "--set", "power.joules_per_input_token=9")
    assert figures(point, "avg_total_gpu_power_w joules_per_output_token joules_per_input_token") == [500, 2.5, 9]
    assert figures(point, "prefill_avg_power_w decode_gpu_energy_j") == [None, None]
    point = override("--set", "tpot_ms.p50=20", "--set", "output_tokens_per_s=150")
    assert figures(point, "interactivity_tokens_per_s total_tokens_per_s avg_power_w") == [50, 950, 250]
    point = override("--set", "input_tokens_per_s=50", "--remove", "tpot_ms", "--set", "power.power_valid=0")
    assert figures(point, "interactivity_tokens_per_s total_tokens_per_s power_valid avg_power_w") == [
        None,
        200,
        0,
        None,
    ]


def test_a_merged_store_verifies_although_its_ledger_stays_behind(ingest, wattmark):
    ingest.files(job("a", 1, power_valid=1, avg_power_w=500) | job("b", 2), "--db", "theirs.db")
    for entry in ["override", "--point", 1, "--set", "power.avg_power_w=450"], ["purge", "--point", 2]:
        wattmark.run("db", *entry, "--db", "theirs.db", "--reason", "r", "--yes")
    ingest("theirs.db")
    assert [point["power"]["avg_power_w"] for point in ingest.points()] == [450]
    verify(wattmark)


def test_a_purged_runs_job_counts_go_and_stay_away(ingest, wattmark):
    day = {"hardware": "h200", "date": "2026-05-01", "n_success": 3, "total": 4}
    ingest.files({"run_5/counts.json": [day], "run_6/counts.json": [day | {"total": 9}]})
    ingest("run_5", "--db", "theirs.db")
    wattmark.run("db", "purge", "--run", 5, "--reason", "r", "--yes")
    ingest("run_5", "theirs.db")
    assert ingest.sql("SELECT total FROM reliability") == [(9,)]


def test_gpus_that_nothing_counts_give_no_figure(ingest):
    ingest.files({"out/a.json": bench(), "out/gpu.csv": power_log(400, 70)})
    assert ingest.points()[0]["power"]["power_invalid_reasons"] == ["expected_gpu_count_unknown"]


def test_a_log_in_local_time_needs_its_zone(ingest):
    stamps = "".join(f"2026/05/29 05:26:{second}.000, 0, 250 W\n" for second in range(38, 53))
    ingest.files({"out/a.json": bench(), "out/gpu.csv": "timestamp, index, power.draw [W]\n" + stamps})
    assert ingest.points()[0]["power"]["power_valid"] == 0
    ingest("out", "--time-zone", "+09:00")
    assert ingest.points()[0]["power"]["total_gpu_energy_j"] == approx(2500)


def test_a_raw_result_beside_a_bundle_gets_energy_by_role(ingest):
    files = {"out/result.json": bench()} | bundle("out/power", {"p": ("prefill", 300), "d": ("decode", 500)})
    ingest.files(files, "--prefill-gpus", 1, "--decode-gpus", 1)
    power = ingest.points()[0]["power"]
    assert (power["power_valid"], power["prefill_gpu_energy_j"], power["decode_gpu_energy_j"]) == (1, 3000, 5000)
    assert len(ingest.links()) == 2


def test_keys_in_logs_and_results_never_reach_the_store(ingest):
    log = "args: api_key=['sk-one'] --api-key sk-two\nAuthorization: Bearer sk-three\nhttp://me:sk-four@host/ ok\n"
    masked = "args: api_key=['******'] --api-key ******\nAuthorization: Bearer ********\nhttp://me:*******@host/ ok\n"
    ingest.files({"out/a.json": bench(api_key="sk-five"), "out/server.log": log})
    assert set(ingest.sql("SELECT sha256 FROM contents")) == {(sha256(masked),), (sha256(bench(api_key="*" * 7)),)}
    assert "sk-" not in "".join(ingest.dump())


def test_a_colleagues_store_is_merged_once(ingest):
    ingest.files(job("a", 1), "--db", "theirs/results.db")
    assert ingest("theirs", "--tag", "from=lab")["points"]["added"] == 1
    assert ingest("theirs/results.db")["points"]["unchanged"] == 1
    assert [point["tags"] for point in ingest.points()] == [{"from": "lab"}]
    assert ingest.links() == [("gpu_metrics_a/gpu_metrics.csv", 1)]
    assert "the_store_itself" in ingest(".")["skipped_files"]


def test_verify_finds_what_differs_from_a_receipt_and_ingesting_again_repairs_it(ingest, wattmark):
    ingest.files(job("a", 1, power_valid=1, avg_power_w=500))
    damages = {
        "UPDATE points SET summary = json_set(summary, '$.power.avg_power_w', 501)": "avg_power_w is 501, not 500",
        "DELETE FROM telemetry_links": "is not linked",
        "DELETE FROM files WHERE name LIKE 'bmk%'": "lacks the file bmk_a/agg.json",
    }
    for damage, finding in damages.items():
        ingest.sql(damage)
        assert finding in verify(wattmark, status=1)
        ingest("run_5")
        verify(wattmark)

    wattmark.run("db", "override", "--run", 5, "--name", "hardware=b200", "--reason", "mislabelled", "--yes")
    wattmark.run("db", "override", "--run", 5, "--set", "power.avg_power_w=450", "--reason", "recalibrated", "--yes")
    verify(wattmark)
    assert ingest("run_5")["points"]["unchanged"] == 1
    wattmark.run("db", "purge", "--run", 5, "--reason", "bad node", "--yes")
    assert ingest("run_5")["points"]["purged"] == 1
    verify(wattmark)


def test_a_refused_file_fails_verify_until_it_is_whole(ingest, wattmark):
    ingest.files({"run_5/all.zip": b"PK\x03\x04"}, status=2)
    assert "damaged" in verify(wattmark, status=1)
    ingest.zip("run_5/all.zip", {"agg.json": row()})
    ingest("run_5", "mistyped.json", "--run", 5, status=2)
    verify(wattmark)


POWERED = {"power_valid": 1, "power_metric_schema_version": 2, "total_gpu_energy_j": 9000, "recipe_fingerprint": "f"}
AUDIT = {"power_audit": {"window_start_unix": START, "window_end_unix": START + 10}}


def required_run(result=None, edit=lambda manifest: None):
    result = result or row(**POWERED, **AUDIT)
    gpus = 10 if result["disagg"] else 4
    point = {
        "identity": {"recipe_fingerprint": "f", "concurrency": 8, "isl": 1024, "osl": 256},
        "topology": {"num_gpus": gpus},
        "measurement_window": {"start_time_unix": START, "end_time_unix": START + 10},
        "devices": [{"gpu_uuid": f"GPU-{number}", "energy_j": 1} for number in range(gpus)],
        "artifacts": [{"path": "bmk_a/agg.json", "sha256": sha256(result)}],
    }
    manifest = {"schema-version": 2, "run-id": 5, "run-attempt": 1, "head": "abc", "points": [copy.deepcopy(point)]}
    edit(manifest)
    return {"run_5/bmk_a/agg.json": result, "run_5/required-power-sweep-manifest/sweep_manifest.json": manifest}


def edit_point(key, **changes):
    def edit(manifest):
        part = manifest["points"][0][key]
        (part[0] if isinstance(part, list) else part).update(changes)

    return edit


def test_a_run_that_its_manifest_does_not_bear_out_is_refused_before_any_write(ingest):
    cases = [
        (required_run(edit=lambda manifest: manifest.update({"schema-version": 1})), "schema-version"),
        (required_run(edit=lambda manifest: manifest.update({"run-id": 6})), "of run '6'"),
        (required_run(edit=lambda manifest: manifest.update({"run-attempt": 3})), "run-attempt is 3"),
        (required_run(edit=lambda manifest: manifest.update(head="def")), "head"),
        (required_run(edit=edit_point("artifacts", sha256="0" * 64)), "hash of bmk_a/agg.json"),
        (required_run(edit=edit_point("artifacts", path="gpu_metrics_a/x.csv")), "is missing"),
        (required_run(edit=edit_point("measurement_window", end_time_unix=START + 11)), "window differs"),
        (required_run(edit=edit_point("topology", num_gpus=8)), "GPU counts differ"),
        (required_run(edit=edit_point("devices", gpu_uuid="GPU-1")), "GPU counts differ"),
        (required_run(edit=edit_point("identity", concurrency=9)), "no such point"),
        (required_run(row(**POWERED | {"power_valid": 0})), "valid power"),
        (required_run(row(**POWERED | {"power_metric_schema_version": 1})), "valid power"),
        (required_run(row(**POWERED | {"total_gpu_energy_j": 0})), "not positive"),
        (required_run(split_row(**POWERED, prefill_gpu_energy_j=1)), "both prefill and decode"),
    ]
    ingest.files({"empty.json": []})
    empty = ingest.dump()
    for files, cause in cases:
        (error,) = ingest.files(files, "--commit", "abc", "--attempt", 2, status=1)["errors"]
        assert cause in error["problem"]
    assert "no manifest" in ingest("run_5/bmk_a", "--require-power", status=1)["errors"][0]["problem"]
    ingest.write({"run_5/changelog-metadata/changelog_metadata.json": {"require-power": True}})
    ingest("run_5/bmk_a", "run_5/changelog-metadata", status=1)
    assert ingest.dump() == empty
    assert ingest.files(required_run(), "--commit", "abc", "--attempt", 2)["points"]["added"] == 1


def test_a_required_run_may_drop_points_from_a_curve_only_by_naming_them(ingest, wattmark):
    ingest.files({"run_4/agg.json": [row(**POWERED, conc=concurrency) for concurrency in [8, 16]]})
    (lost,) = ingest.sql("SELECT point_key FROM points WHERE pressure ->> 'concurrency' = 16")[0]

    def replacing(run, keys):
        scope = {"previous_snapshot_workflow_run_id": run, "removed_point_identities": keys}
        return required_run(
            edit=lambda it: it.update(publication={"mode": "replacement", "replacement_scope": [scope]})
        )

    for files in [required_run(), replacing(3, [lost]), replacing(4, []), replacing(4, [lost, "more"])]:
        assert lost in ingest.files(files, status=1)["errors"][0]["problem"]
    ingest.files(required_run(), "--append-only")
    ingest("run_5", "--no-append-only", status=1)
    wattmark.run("db", "purge", "--point", ingest.points()[-1]["point_id"], "--reason", "test", "--yes")
    assert "purged" in ingest("run_5", status=1)["errors"][0]["problem"]
    ingest("run_4", "--db", "other.db")
    ingest.files(replacing(4, [lost]), "--db", "other.db")


def test_in_postgresql_too_only_a_required_runs_own_curves_can_lose_points(ingest, wattmark, postgres):
    db = postgres.new_location()
    others = [row(**POWERED, conc=32, hw="mi300x"), row(**POWERED, conc=64, infmax_model_prefix="another")]
    ingest.files({"run_4/agg.json": [row(**POWERED, conc=16), *others]}, "--db", db)
    (error,) = ingest.files(required_run(), "--db", db, status=1)["errors"]
    assert "would lose 1 of its points" in error["problem"]
    assert error["problem"].endswith("concurrency=16")
    (run,) = get(wattmark.listen("serve", "--db", db), "/runs")["runs"]
    assert (run["points"], run["figures"]) == (3, 0)

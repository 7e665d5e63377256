paths:
  /points/{id}:
    get:
      summary: One point, with the grounds to trust it, its power and the way to measure it again
      parameters:
        - $ref: "#/components/parameters/PointInPath"
      responses:
        "200":
          description: Of any attempt.
          content:
            application/json:
              schema:
                type: object
                required: [point, study, trust, power, rerun, origin, logs, series_count, telemetry_problem,
                           has_requests, previous_id, baselines]
                properties:
                  point: { $ref: "#/components/schemas/StoredPoint" }
                  study: { type: [string, "null"], description: Its study's label; null for an earlier attempt. }
                  trust: { $ref: "#/components/schemas/PointTrust" }
                  power:
                    type: object
                    description: The same as in `wattmark power --explain --json`.
                    required: [boundaries, modelled, explanation]
                    properties:
                      boundaries: { $ref: "#/components/schemas/PointBoundaries" }
                      modelled:
                        type: object
                        required: [status]
                        properties:
                          status: { type: string, description: "ok, or the check that refused the point." }
                      explanation:
                        type: array
                        description: The chain from the stored samples to each boundary.
                        items:
                          type: object
                          required: [name, value, unit, input, source]
                          properties:
                            name: { type: string }
                            value: { $ref: "#/components/schemas/Figure" }
                            unit: { type: string }
                            input: { type: string, description: "The arithmetic, with its numbers." }
                            source: { type: string }
                  rerun:
                    type: [object, "null"]
                    description: Null for an imported point. Commands are argument vectors, with secrets hidden.
                    required: [load_argv, run_argv, matrix_sha256, caveats, without_flag]
                    properties:
                      load_argv:
                        type: array
                        items: { type: string }
                        description: This point alone, against a server that is running.
                      run_argv:
                        type: [array, "null"]
                        items: { type: string }
                        description: Its whole case, servers included, if a matrix gave it.
                      matrix_sha256: { $ref: "#/components/schemas/Text" }
                      caveats:
                        type: array
                        items: { enum: [hidden_values, power_source, seed_too_large, matrix_unknown] }
                      without_flag:
                        type: array
                        items: { type: string }
                        description: Keys of its plan that were set and that load_argv cannot give.
                  origin:
                    type: object
                    properties:
                      artifact: { type: [string, "null"], description: The CI artifact that it was read from. }
                      log_path: { type: [string, "null"], description: Where `run` left its server's log. }
                      slurm_job: { $ref: "#/components/schemas/Text" }
                      run_label: { $ref: "#/components/schemas/Text" }
                  logs: { type: array, items: { $ref: "#/components/schemas/KeptFile" } }
                  series_count: { type: integer, description: Its telemetry series that can be read. }
                  telemetry_problem: { type: [string, "null"], description: Why one cannot. }
                  has_requests: { type: boolean }
                  previous_id: { type: [integer, "null"], description: The result before it of its configuration. }
                  baselines:
                    type: array
                    description: Points worth a diff. A static copy holds the diffs with these alone.
                    items: { $ref: "#/components/schemas/PointName" }
        default: { $ref: "#/components/responses/Refusal" }
  /points/{id}/diff:
    get:
      summary: What differs between a point and any other
      parameters:
        - $ref: "#/components/parameters/PointInPath"
        - { name: baseline, in: query, required: true, schema: { type: integer, format: int64, minimum: 1 } }
      responses:
        "200":
          description: Changes run from the baseline to the point.
          content:
            application/json:
              schema:
                type: object
                required: [point_id, baseline_id, baseline, not_comparable, sections, figures, comparison]
                properties:
                  point_id: { type: integer }
                  baseline_id: { type: integer }
                  baseline: { $ref: "#/components/schemas/PointName" }
                  comparison: { $ref: "#/components/schemas/Comparison" }
                  not_comparable:
                    type: array
                    description: What makes their figures answer different questions; empty if they compare.
                    items:
                      enum: [simulated, model, workload, load, interactivity_basis, gpu_count, client, invalid,
                             power_schema]
                  sections:
                    type: array
                    items:
                      type: object
                      required: [section, recorded, changes]
                      properties:
                        section: { enum: [flags, image, driver, deployment, workload, load, source] }
                        recorded: { type: boolean, description: False if neither point says anything of it. }
                        changes:
                          type: array
                          items:
                            type: object
                            required: [name, baseline, value]
                            properties:
                              name: { type: string }
                              baseline: { $ref: "#/components/schemas/Text" }
                              value: { $ref: "#/components/schemas/Text" }
                  figures:
                    type: array
                    items:
                      type: object
                      required: [key, baseline, value, change_pct, better]
                      properties:
                        key: { type: string, description: "A path in the point, such as ttft_ms.p99." }
                        baseline: { $ref: "#/components/schemas/Figure" }
                        value: { $ref: "#/components/schemas/Figure" }
                        change_pct: { $ref: "#/components/schemas/Figure" }
                        better: { type: [boolean, "null"], description: Null under 1% or if neither way is. }
        default: { $ref: "#/components/responses/Refusal" }
components:
  parameters:
    PointInPath: { name: id, in: path, required: true, schema: { type: integer, format: int64, minimum: 1 } }
  schemas:
    PointName:
      type: object
      required: [point_id, model, label, pressure_label, started_at, simulated]
      properties:
        point_id: { type: integer }
        model: { $ref: "#/components/schemas/Text" }
        label: { type: string, description: Its case or its deployment. }
        pressure_label: { type: string }
        started_at: { $ref: "#/components/schemas/Text" }
        simulated: { type: boolean }
    ComparedSide:
      type: [object, "null"]
      description: Null if it has no valid result.
      properties:
        results: { type: integer }
        runs: { type: integer }
        point_ids: { type: array, items: { type: integer } }
        evaluation_ids: { type: array, items: { type: integer } }
        commit: { $ref: "#/components/schemas/Text" }
    ComparedFigure:
      type: object
      description: The change in one figure's mean. A share's keys have no _pct, and hold differences.
      properties:
        key: { type: string }
        baseline: { type: number }
        value: { type: number }
        change_pct: { $ref: "#/components/schemas/Figure" }
        low_pct: { $ref: "#/components/schemas/Figure" }
        high_pct: { type: [number, "null"], description: Null if there are too few requests to bound it. }
        tolerance_pct: { $ref: "#/components/schemas/Figure" }
        change: { $ref: "#/components/schemas/Figure" }
        low: { $ref: "#/components/schemas/Figure" }
        high: { $ref: "#/components/schemas/Figure" }
        tolerance: { $ref: "#/components/schemas/Figure" }
        confidence: { type: number, description: "Of the interval, from 0 to 1." }
        noise: { enum: [repeats, items, assumed], description: What the interval comes from. }
        verdict: { enum: [better, worse, same, too_noisy, null], description: Null if it is not judged. }
    Comparison:
      type: object
      description: A pair of `wattmark compare --json`, for the two points with the repeats of their runs.
      properties:
        kind: { $ref: "#/components/schemas/Text" }
        status: { enum: [compared, failed, no_baseline] }
        verdict: { enum: [better, worse, same, too_noisy, null] }
        fault: { type: [string, "null"], description: Why the point or a repeat of it is invalid. }
        invalid_results: { type: integer }
        by_run: { type: boolean }
        baseline: { $ref: "#/components/schemas/ComparedSide" }
        candidate: { $ref: "#/components/schemas/ComparedSide" }
        not_comparable: { type: array, items: { type: string } }
        assumed_noise_pct: { type: number, description: "Of throughput between runs, where noise is `assumed`." }
        figures: { type: array, items: { $ref: "#/components/schemas/ComparedFigure" } }
    PointTrust:
      type: object
      required: [checks, cached_share, clocks]
      properties:
        checks:
          type: object
          required: [failures, load, client, lengths, cache, throttling, power, other]
          additionalProperties:
            type: object
            required: [state, findings]
            properties:
              state:
                enum: [good, caution, bad, reported, unknown]
                description: "bad makes the point invalid. reported is a source's figure that nothing here judged."
              findings:
                type: array
                items:
                  type: object
                  required: [code, text, invalidates]
                  properties:
                    code: { type: string }
                    text: { type: string }
                    invalidates: { type: boolean }
        cached_share: { type: [number, "null"], description: "Of the input tokens, by the replies' usage; 0 to 1." }
        mean_input_tokens: { type: [number, "null"], description: Of a completed request. }
        mean_output_tokens: { type: [number, "null"], description: Of a completed request. }
        clocks:
          type: array
          description: Each GPU's compute clock while it was at least half busy within the point's window.
          items:
            type: object
            required: [id, busy_samples, top_mhz, median_mhz, lowest_mhz, dip_share, hottest_c, throttled]
            properties:
              id: { type: string }
              busy_samples: { type: integer }
              top_mhz: { type: number, description: The highest of the whole log. }
              median_mhz: { type: number }
              lowest_mhz: { type: number }
              dip_share: { type: number, description: Of the busy samples below 90% of top_mhz; 0 to 1. }
              hottest_c: { $ref: "#/components/schemas/Figure" }
              throttled: { type: boolean, description: Whether dip_share is above 0.05. }
    PointBoundary:
      type: object
      required: [w_per_gpu, joules_per_output_token, absent]
      properties:
        w_per_gpu: { $ref: "#/components/schemas/Figure" }
        joules_per_output_token: { $ref: "#/components/schemas/Figure" }
        low: { type: object, description: The same two keys at the low end of the modelled band. }
        high: { type: object, description: And at its high end. }
        absent: { type: object, description: "For each key that is null, {reason, detail}." }
    PointBoundaries:
      type: object
      required: [gpu_measured, gpu_provisioned, utility_provisioned, utility_modeled, percent_of_tdp, unvalidated]
      properties:
        gpu_measured: { $ref: "#/components/schemas/PointBoundary" }
        gpu_provisioned: { $ref: "#/components/schemas/PointBoundary" }
        utility_provisioned: { $ref: "#/components/schemas/PointBoundary" }
        utility_modeled: { $ref: "#/components/schemas/PointBoundary" }
        percent_of_tdp: { $ref: "#/components/schemas/Figure" }
        unvalidated: { type: boolean, description: The measured figures came with no verdict. }

paths:
  /runs:
    get:
      summary: The runs, newest first
      parameters:
        - { name: limit, in: query, description: By default all., schema: { type: integer, format: int64, minimum: 1 } }
      responses:
        "200":
          description: Each by its latest attempt. Points that name no run are listed under an empty id.
          content:
            application/json:
              schema:
                type: object
                required: [total, runs]
                properties:
                  total: { type: integer }
                  runs: { type: array, items: { $ref: "#/components/schemas/ListedRun" } }
        default: { $ref: "#/components/responses/Refusal" }
  /run:
    get:
      summary: One run's points, server logs and source files
      parameters:
        - { name: id, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: Of its latest attempt.
          content:
            application/json:
              schema:
                type: object
                required: [run, points, skipped_rows, logs, sources]
                properties:
                  run: { $ref: "#/components/schemas/ListedRun" }
                  points:
                    type: array
                    items:
                      type: object
                      required: [point_id, workload_label, pressure_label, valid, simulated]
                      properties:
                        point_id: { type: integer }
                        case: { $ref: "#/components/schemas/Text" }
                        model: { $ref: "#/components/schemas/Text" }
                        deployment_label: { $ref: "#/components/schemas/Text" }
                        workload_label: { type: string }
                        pressure_label: { type: string }
                        pressure: { type: object, description: "loop, concurrency, requests_per_s and speedup." }
                        valid: { type: boolean }
                        simulated: { type: boolean }
                        has_requests: { type: boolean }
                        on_frontier: { type: boolean }
                        superseded_by: { type: [integer, "null"], description: The later point that stands for it. }
                        power_verdict: { enum: [valid, unvalidated, unavailable, null] }
                        total_tokens_per_s: { $ref: "#/components/schemas/Figure" }
                        total_tokens_per_s_per_gpu: { $ref: "#/components/schemas/Figure" }
                        interactivity_tokens_per_s: { $ref: "#/components/schemas/Figure" }
                        ttft_p99_ms: { $ref: "#/components/schemas/Figure" }
                        avg_power_w: { type: [number, "null"], description: Per GPU. }
                  skipped_rows: { type: object, description: Counts by reason., additionalProperties: { type: integer } }
                  logs: { type: array, items: { $ref: "#/components/schemas/KeptFile" } }
                  sources: { type: array, items: { $ref: "#/components/schemas/KeptFile" } }
        default: { $ref: "#/components/responses/Refusal" }
  /run-aliases:
    get:
      summary: The names to show for runs, from `wattmark db alias`
      responses:
        "200":
          description: Those that have not expired.
          content:
            application/json:
              schema:
                type: object
                required: [aliases]
                properties:
                  aliases:
                    type: array
                    items:
                      type: object
                      required: [run_id, name, expires_at]
                      properties:
                        run_id: { type: string }
                        name: { type: string }
                        expires_at: { $ref: "#/components/schemas/Text" }
        default: { $ref: "#/components/responses/Refusal" }
  /logs/{file_id}:
    get:
      summary: 64 KiB of a stored server log
      parameters:
        - { name: file_id, in: path, required: true, schema: { type: integer, format: int64, minimum: 1 } }
        - { name: run, in: query, required: true, schema: { type: string } }
        - { name: attempt, in: query, schema: { type: integer, minimum: 1, maximum: 4294967295, default: 1 } }
        - { name: page, in: query, description: 0 is its end., schema: { type: integer, format: int64, minimum: 0, default: 0 } }
      responses:
        "200":
          description: Without colours and control characters. A static copy holds no logs.
          content:
            application/json:
              schema:
                type: object
                required: [name, page, pages, text]
                properties:
                  name: { type: string }
                  page: { type: integer }
                  pages: { type: integer }
                  text: { type: string }
        default: { $ref: "#/components/responses/Refusal" }
components:
  schemas:
    KeptFile:
      type: object
      required: [file_id, run_id, attempt, name, sha256, size_bytes]
      properties:
        file_id: { type: integer }
        run_id: { type: string }
        attempt: { type: integer }
        name: { type: string }
        sha256: { type: string }
        size_bytes: { type: integer }
    ListedRun:
      type: object
      required: [id, attempt, label, points, invalid_points, evaluations, series, logs, models, hardware, simulated]
      properties:
        id: { type: string }
        attempt: { type: integer }
        label: { type: string }
        date: { $ref: "#/components/schemas/Text" }
        url: { $ref: "#/components/schemas/Text" }
        commit: { $ref: "#/components/schemas/Text" }
        branch: { $ref: "#/components/schemas/Text" }
        unofficial: { type: boolean }
        append_only: { type: boolean, description: It extends the curves of earlier runs. }
        points: { type: integer }
        invalid_points: { type: integer }
        evaluations: { type: integer }
        figures: { type: integer, description: "Named figures of a history, such as a router's." }
        series: { type: integer, description: Of telemetry. }
        logs: { type: integer }
        failed_rows: { type: integer, description: Rows of its files that report a failed job. }
        models: { type: array, items: { type: string }, description: Of its points and scores. }
        hardware: { type: array, items: { type: string } }
        simulated: { type: boolean, description: Whether any of its results is. }

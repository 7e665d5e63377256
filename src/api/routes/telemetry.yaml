paths:
  /telemetry:
    get:
      summary: The stored telemetry series of a point, of a run, or all
      parameters:
        - { name: point, in: query, schema: { type: integer, format: int64, minimum: 1 } }
        - { name: run, in: query, description: Its highest attempt. Not with point., schema: { type: string } }
      responses:
        "200":
          description: A series is one file's or one host's samples.
          content:
            application/json:
              schema:
                type: object
                required: [series]
                properties:
                  series:
                    type: array
                    items:
                      type: object
                      required: [id, name, collector, run_id]
                      properties:
                        id: { type: integer }
                        name: { type: string }
                        collector: { type: string }
                        run_id: { type: string }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/holders:
    get:
      summary: The points and runs that have telemetry
      responses:
        "200":
          description: Their ids.
          content:
            application/json:
              schema:
                type: object
                required: [point_ids, run_ids]
                properties:
                  point_ids: { type: array, items: { type: integer } }
                  run_ids: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/series/{id}:
    get:
      summary: A series' chips and their statistics
      parameters:
        - &telemetry_id { name: id, in: path, required: true, schema: { type: integer, format: int64, minimum: 1 } }
      responses:
        "200":
          description: The statistics are those of `wattmark telemetry digest`, over the whole log.
          content:
            application/json:
              schema:
                type: object
                required: [id, name, collector, clock, start_unix, duration_s, windows_s, chips, points]
                properties:
                  id: { type: integer }
                  name: { type: string }
                  collector: { type: string }
                  clock:
                    enum: [utc, time_of_day, none]
                    description: With none, every key in seconds counts samples instead.
                  start_unix: { type: [number, "null"], description: "Of the first sample of any chip, where t = 0." }
                  duration_s: { type: number }
                  time_zone_assumed: { type: boolean, description: "The log named no zone, and UTC was taken." }
                  skipped_rows: { type: integer }
                  stale_hosts:
                    type: array
                    description: Hosts none of whose readings changed for 10 s or more.
                    items:
                      type: object
                      properties:
                        host: { $ref: "#/components/schemas/Text" }
                        unchanged_s: { type: number }
                  windows_s:
                    type: array
                    items: { type: integer }
                    description: The values of window_s to offer. A static copy holds just these.
                  chips:
                    type: array
                    items:
                      type: object
                      required: [chip, id, kind, role, statistics]
                      properties:
                        chip: { type: integer, description: Its place in this list. }
                        id: { type: string }
                        kind: { $ref: "#/components/schemas/SensorKind" }
                        role: { $ref: "#/components/schemas/Text" }
                        statistics:
                          type: object
                          description: By reading, in its unit. One that was not recorded is missing.
                          additionalProperties:
                            type: object
                            required: [samples, min, max, mean, median, p95, p99, stddev]
                  points:
                    type: array
                    description: Those that it is linked to.
                    items:
                      type: object
                      properties:
                        point_id: { type: integer }
                        simulated: { type: boolean }
                        hardware_name: { $ref: "#/components/schemas/Text" }
                        tdp_w: { $ref: "#/components/schemas/Figure" }
                        window_start_s: { $ref: "#/components/schemas/Figure" }
                        window_end_s: { $ref: "#/components/schemas/Figure" }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/series/{id}/lines:
    get:
      summary: One reading of a series over time, for each chip and as their mean
      parameters:
        - *telemetry_id
        - name: kind
          in: query
          description: Kinds are never added or averaged together.
          schema: { type: string, enum: [gpu, module, grace_socket, dcgm_cpu_rail], default: gpu }
        - name: reading
          in: query
          schema:
            type: string
            default: power_w
            enum:
              - power_w
              - temperature_c
              - sm_clock_mhz
              - memory_clock_mhz
              - utilization_pct
              - memory_utilization_pct
              - energy_counter_j
        - &telemetry_window
          name: window_s
          in: query
          description: Of a centred rolling average, edges included. 0 gives the samples themselves.
          schema: { type: number, minimum: 0, maximum: 86400, default: 0 }
        - { name: lines, in: query, schema: { type: string, enum: [chips, mean, both], default: both } }
        - name: hide
          in: query
          description: Chips to leave out of the lines and of the mean.
          schema: { type: array, maxItems: 4096, items: { type: integer, minimum: 0, maximum: 99999 } }
        - &telemetry_from
          name: from_s
          in: query
          description: On the scale of at_s. The sample beyond each end comes too.
          schema: { type: number }
        - &telemetry_to { name: to_s, in: query, schema: { type: number } }
        - &telemetry_columns
          name: columns
          in: query
          description: >-
            A line with over twice as many samples is thinned to the lowest and highest of each column. The default
            is 800, or fewer for many lines.
          schema: { type: integer, minimum: 1, maximum: 20000 }
      responses:
        "200":
          description: Values are in the reading's unit, and times count from the series' start.
          content:
            application/json:
              schema:
                type: object
                required: [chips, mean]
                properties:
                  chips:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/SampledLine"
                        - { type: object, required: [chip], properties: { chip: { type: integer } } }
                  mean:
                    description: >-
                      At the longest shown chip's times. Each chip gives its nearest sample within one median step,
                      and `chips` counts those that did.
                    anyOf:
                      - type: "null"
                      - allOf:
                          - $ref: "#/components/schemas/SampledLine"
                          - { type: object, properties: { chips: { $ref: "#/components/schemas/SampledColumn" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/series/{id}/findings:
    get:
      summary: Each chip's correlations and anomalies
      parameters:
        - *telemetry_id
      responses:
        "200":
          description: Only readings that were recorded are correlated or checked.
          content:
            application/json:
              schema:
                type: object
                required: [chips]
                properties:
                  chips:
                    type: array
                    items:
                      type: object
                      required: [chip, correlation_with_power, anomalies]
                      properties:
                        chip: { type: integer }
                        correlation_with_power:
                          type: object
                          description: Pearson's r, by reading. Missing if either never changes.
                          additionalProperties: { $ref: "#/components/schemas/Figure" }
                        anomalies:
                          type: array
                          items:
                            type: object
                            properties:
                              code: { enum: [gap, zero_power, hot, clock_drop] }
                              count: { type: integer }
                              first_s: { type: number }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/server/{id}:
    get:
      summary: The server's own metrics that were recorded over a point
      parameters:
        - *telemetry_id
      responses:
        "200":
          description: The id is the point's.
          content:
            application/json:
              schema:
                type: object
                required: [start_unix, metrics]
                properties:
                  start_unix: { type: [number, "null"], description: "The point's start, where its lines have t = 0." }
                  metrics:
                    type: array
                    items:
                      type: object
                      required: [metric, endpoint]
                      properties:
                        metric: { $ref: "#/components/schemas/ServerMetricName" }
                        endpoint: { type: string, description: Empty if the point had only one. }
        default: { $ref: "#/components/responses/Refusal" }
  /telemetry/server/{id}/line:
    get:
      summary: One of the server's metrics over a point
      parameters:
        - *telemetry_id
        - { name: metric, in: query, required: true, schema: { $ref: "#/components/schemas/ServerMetricName" } }
        - { name: endpoint, in: query, schema: { type: string } }
        - *telemetry_window
        - *telemetry_from
        - *telemetry_to
        - *telemetry_columns
      responses:
        "200":
          description: A rate stands at the end of the interval that it covers.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SampledLine" }
        default: { $ref: "#/components/responses/Refusal" }
  /timeline:
    get:
      summary: Points that may have a power trace
      parameters:
        - name: point
          in: query
          description: By default, all whose power was validated.
          schema: { type: array, items: { type: integer, format: int64, minimum: 1 } }
      responses:
        "200":
          description: It reads no samples, so a point's own route may yet give a reason.
          content:
            application/json:
              schema:
                type: object
                required: [points]
                properties:
                  points:
                    type: array
                    items:
                      type: object
                      required: [point_id, hardware, deployment, load, run_id, reason]
                      properties:
                        point_id: { type: integer }
                        hardware: { type: string }
                        hardware_name: { type: string }
                        deployment: { type: string }
                        layout: { type: string }
                        load: { type: string }
                        concurrency: { type: [integer, "null"] }
                        gpus: { type: [integer, "null"] }
                        simulated: { type: boolean }
                        run_id: { type: string }
                        run_label: { type: string }
                        run_unix: { type: number }
                        reason: { $ref: "#/components/schemas/NoTraceReason" }
        default: { $ref: "#/components/responses/Refusal" }
  /timeline/{id}:
    get:
      summary: The GPU power of a point's job, in buckets of one second
      parameters:
        - *telemetry_id
        - name: lines
          in: query
          description: The mean of the GPUs, each GPU, or the summed pool of each role (one total if there are none).
          schema: { type: string, enum: [mean, gpus, pools], default: mean }
        - *telemetry_from
        - *telemetry_to
        - *telemetry_columns
      responses:
        "200":
          description: Either a trace or a reason. Grace and module sensors are in no line.
          content:
            application/json:
              schema:
                type: object
                required: [point_id, reason, trace]
                properties:
                  point_id: { type: integer }
                  reason: { $ref: "#/components/schemas/NoTraceReason" }
                  trace:
                    type: [object, "null"]
                    required: [start_unix, duration_s, cut, window_first_s, window_last_s, lines]
                    properties:
                      start_unix: { type: integer, description: "Of the first bucket, where t = 0." }
                      duration_s: { type: number }
                      cut: { type: boolean, description: Only the window and 60 s on each side are given. }
                      window_first_s:
                        type: [number, "null"]
                        description: The first bucket whose middle is in the validated window.
                      window_last_s: { $ref: "#/components/schemas/Figure" }
                      lines:
                        type: array
                        items:
                          allOf:
                            - $ref: "#/components/schemas/SampledLine"
                            - $ref: "#/components/schemas/PowerTraceLine"
        default: { $ref: "#/components/responses/Refusal" }
components:
  schemas:
    SensorKind:
      enum: [gpu, module, grace_socket, dcgm_cpu_rail]
      description: >-
        A module covers Grace, its memory, its GPUs and regulators. A Grace socket covers the CPU, its memory and
        regulators. The rail covers the cores alone.
    ServerMetricName:
      type: string
      enum:
        - decode_tokens_per_s
        - prefill_tokens_per_s
        - kv_use_pct
        - host_kv_use_pct
        - prefix_hit_pct
        - prefix_hit_tokens_per_s
        - queued_requests
    NoTraceReason:
      enum: [null, not_validated, no_log, no_samples, no_window, job_gpus_unknown]
    SampledColumn:
      type: array
      description: One entry for each of at_s. Null in every column marks a gap.
      items: { $ref: "#/components/schemas/Figure" }
    SampledLine:
      type: object
      required: [at_s, values, thinned]
      properties:
        at_s: { $ref: "#/components/schemas/SampledColumn" }
        values: { $ref: "#/components/schemas/SampledColumn" }
        thinned: { type: boolean, description: "Samples were left out, but no peak. Ask for a shorter range." }
    PowerTraceLine:
      type: object
      description: >-
        Values are watts. A pool has none in a second in which one of its GPUs was not read. min_w, max_w and gpus
        give each second's lowest GPU, highest GPU and GPUs read, over the pool or else the whole job.
      required: [name, role, size, min_w, max_w, gpus, validated_w, tdp_w, all_in_w]
      properties:
        name: { type: string, description: "mean, total, a role or a GPU's id." }
        role: { type: [string, "null"], description: Of a single GPU. }
        size: { type: integer, description: The GPUs of the pool or the job. }
        min_w: { $ref: "#/components/schemas/SampledColumn" }
        max_w: { $ref: "#/components/schemas/SampledColumn" }
        gpus: { $ref: "#/components/schemas/SampledColumn" }
        validated_w: { type: [number, "null"], description: "The mean over the window: per GPU, or of the pool." }
        tdp_w: { type: [number, "null"], description: "Per GPU, or the pool's size times that." }
        all_in_w: { type: [number, "null"], description: "Provisioned at the meter, on the same scale." }

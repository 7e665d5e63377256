paths:
  /frontier:
    get:
      summary: A study's points and curves under every metric
      parameters:
        - $ref: "#/components/parameters/Study"
        - $ref: "#/components/parameters/FrontierX"
        - $ref: "#/components/parameters/FrontierPercentile"
        - $ref: "#/components/parameters/FrontierDates"
        - $ref: "#/components/parameters/FrontierRuns"
        - $ref: "#/components/parameters/FrontierByCase"
        - $ref: "#/components/parameters/FrontierPrices"
        - name: superseded
          in: query
          description: Adds the points that later ones replaced.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: The figures of `wattmark plan frontier`. Every unofficial run of the study is among the series.
          content:
            application/json:
              schema:
                type: object
                required: [study, x, percentile, by_case, tiers, default_tier, metrics, series]
                properties:
                  study: { type: string }
                  x: { type: string }
                  percentile: { type: string }
                  by_case: { type: boolean }
                  price_table: { type: string }
                  tiers: { type: array, items: { type: string } }
                  default_tier: { type: string }
                  power_model_revision: { type: string }
                  chassis_pue: { type: number }
                  rack_pue: { type: number }
                  metrics:
                    type: array
                    items: { type: string }
                    description: >-
                      With T for total, input or output tokens: throughput-T (tokens/s per GPU, or of the
                      deployment if GPU counts are unknown), deployment-T (tokens/s), role-input and role-output
                      (tokens/s per prefill or decode GPU), per-mw-T (tokens/s per provisioned MW), provisioned-T
                      (J per token) and cost-T@TIER ($ per million). Measured: power-S (W per GPU) and tdp-S (% of
                      TDP), with S for mean, p75, p90, prefill or decode; energy-T (J per token), energy-request,
                      energy-prefill (J per input token), energy-decode and energy-prefill-output (J per output
                      token). With B for gpu-provisioned, utility-provisioned or utility-modeled: power-B (W per
                      GPU) and energy-B (J per output token).
                  series: { type: array, items: { $ref: "#/components/schemas/FrontierSeries" } }
        default: { $ref: "#/components/responses/Refusal" }
  /frontier/rulers:
    get:
      summary: How many times one curve of /frontier is another
      parameters:
        - $ref: "#/components/parameters/Study"
        - $ref: "#/components/parameters/FrontierX"
        - $ref: "#/components/parameters/FrontierPercentile"
        - $ref: "#/components/parameters/FrontierDates"
        - $ref: "#/components/parameters/FrontierRuns"
        - $ref: "#/components/parameters/FrontierByCase"
        - $ref: "#/components/parameters/FrontierPrices"
        - name: metric
          in: query
          description: Of those that /frontier lists. A series has a curve under each.
          schema: { type: array, maxItems: 4, items: { type: string }, default: [throughput-total] }
        - name: series
          in: query
          description: By name. By default all; at most 256 curves are paired.
          schema: { type: array, maxItems: 64, items: { type: string } }
        - name: at
          in: query
          description: The xs to read at. By default a grid of round ones, with ratios to two decimals.
          schema: { type: array, maxItems: 16, items: { type: number, minimum: 0 } }
      responses:
        "200":
          description: Read from the planner's spline, and never beyond a curve's ends.
          content:
            application/json:
              schema:
                type: object
                required: [x, curves, pairs]
                properties:
                  x: { type: array, items: { type: number } }
                  curves:
                    type: array
                    items:
                      type: object
                      required: [series, metric, y]
                      properties:
                        series: { type: string }
                        metric: { type: string }
                        y:
                          type: array
                          items: { $ref: "#/components/schemas/Figure" }
                          description: One for each x, in the metric's unit.
                  pairs:
                    type: array
                    description: Those that share an x.
                    items:
                      type: object
                      required: [a, b, places, ratios]
                      properties:
                        a: { type: integer, description: A place in `curves`. }
                        b: { type: integer }
                        places: { type: array, items: { type: integer }, description: In `x`. }
                        ratios:
                          type: array
                          items: { type: number }
                          description: The higher y over the lower, at each of those places.
        default: { $ref: "#/components/responses/Refusal" }
  /frontier/history:
    get:
      summary: Every point of a study, of all its runs
      parameters:
        - $ref: "#/components/parameters/Study"
      responses:
        "200":
          description: >-
            Oldest first. Each adds its series, the deployment's total_tokens_per_s and output_tokens_per_s, and
            the stored avg_power_w and joules_per_output_token.
          content:
            application/json:
              schema:
                type: object
                required: [study, points]
                properties:
                  study: { type: string }
                  points: { type: array, items: { $ref: "#/components/schemas/FrontierPoint" } }
        default: { $ref: "#/components/responses/Refusal" }
components:
  parameters:
    FrontierX:
      name: x
      in: query
      description: >-
        Interactivity is in output tokens/s per user, and latencies in seconds: the median for fixed lengths,
        and `percentile` for agentic work.
      schema: { type: string, enum: [interactivity, e2e, ttft, ttft-p99], default: interactivity }
    FrontierPercentile:
      name: percentile
      in: query
      schema: { type: string, enum: [p90, p75], default: p90 }
    FrontierDates:
      name: date
      in: query
      description: Each curve as it stood at the end of each of these UTC days. By default, as it stands now.
      schema: { type: array, maxItems: 32, items: { type: string, format: date } }
    FrontierRuns:
      name: run
      in: query
      description: The curves of these runs, as they left them.
      schema: { type: array, maxItems: 32, items: { type: string } }
    FrontierByCase:
      name: by_case
      in: query
      description: A series for each case that wattmark measured, not each hardware and engine.
      schema: { type: boolean, default: false }
    FrontierPrices:
      name: price
      in: query
      description: Your own $ per GPU-hour, in place of every tier's, as `b200=2.5` or, for all hardware, `2.5`.
      schema: { type: array, maxItems: 64, items: { $ref: "#/components/schemas/OwnPrice" } }
  schemas:
    FrontierSeries:
      type: object
      required: [name, hardware, engine, precision, overlay, date, notes, points, metrics]
      properties:
        name: { type: string, description: Unique in the answer. }
        hardware: { $ref: "#/components/schemas/Text" }
        hardware_name: { $ref: "#/components/schemas/Text" }
        engine: { $ref: "#/components/schemas/Text" }
        precision: { $ref: "#/components/schemas/Text" }
        variants: { type: array, items: { type: string }, description: "Speculation, disaggregated, offload." }
        own: { type: boolean, description: Whether wattmark measured it. }
        overlay: { type: [string, "null"], description: The id of its run if that is unofficial. }
        date: { $ref: "#/components/schemas/Text" }
        notes: { type: array, items: { type: string }, description: Such as that it replaced a fuller curve. }
        superseded_points: { type: integer }
        points: { type: array, items: { $ref: "#/components/schemas/FrontierPoint" } }
        metrics: { type: object, additionalProperties: { $ref: "#/components/schemas/FrontierMetric" } }
    FrontierPoint:
      type: object
      description: Also ttft, tpot and e2e at p50 and p99, as in ttft_p99_ms.
      required: [point_id, load, valid, reasons, warnings]
      properties:
        point_id: { type: integer }
        x: { $ref: "#/components/schemas/Figure" }
        interactivity_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        load: { type: string }
        concurrency: { $ref: "#/components/schemas/Figure" }
        requests_per_s_asked: { $ref: "#/components/schemas/Figure" }
        layout: { $ref: "#/components/schemas/Text" }
        gpus: { $ref: "#/components/schemas/Figure" }
        image: { $ref: "#/components/schemas/Text" }
        date: { $ref: "#/components/schemas/Text" }
        run: { $ref: "#/components/schemas/Text" }
        run_url: { $ref: "#/components/schemas/Text" }
        valid: { type: boolean, description: An invalid point is on no curve. }
        reasons: { type: array, items: { type: string } }
        warnings: { type: array, items: { type: string } }
        sent: { $ref: "#/components/schemas/Figure" }
        completed: { $ref: "#/components/schemas/Figure" }
        failed: { $ref: "#/components/schemas/Figure" }
        best: { type: boolean, description: No official point beats it on total throughput and interactivity. }
        superseded_by: { type: [integer, "null"] }
        model: { type: [object, "null"], description: "What its modelled power assumes: topology, basis, units, pue." }
        settings: { type: object, description: Of a point that wattmark measured. }
        absent: { type: object, description: "Likewise: why a figure is missing, by its key." }
    FrontierMetric:
      type: object
      required: [states]
      properties:
        y:
          type: array
          items: { $ref: "#/components/schemas/Figure" }
          description: One for each point. Left out if none has the metric.
        low: { type: array, items: { $ref: "#/components/schemas/Figure" }, description: The band of a modelled y. }
        high: { type: array, items: { $ref: "#/components/schemas/Figure" } }
        states:
          type: array
          description: One for each point, or one for all. With the first three there is a y.
          items:
            type: string
            enum:
              - validated
              - no_verdict
              - available
              - validation_failed
              - not_reported
              - no_role_pools
              - no_hardware_spec
              - no_price
              - no_throughput
              - gpu_count_unknown
              - no_telemetry
              - no_cpu_telemetry
              - workload_outside_model
              - hardware_outside_model
              - topology_outside_model
              - load_outside_model
        usd_per_gpu_hour: { $ref: "#/components/schemas/Figure" }
        line:
          type: array
          items: { type: integer }
          description: "Places in `points` by rising x: the frontier or, for watts, the upper envelope."
        curve:
          type: object
          description: >-
            Lists x and y, and low and high for a band: the monotone spline through `line`, so finely that
            straight pieces stay within about 0.05% of it.
        curve_like:
          type: object
          description: In place of `curve`, which is that of `metric` with each y multiplied by `times`.

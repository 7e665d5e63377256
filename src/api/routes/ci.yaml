paths:
  /ci/hardware:
    get:
      summary: The hardware that has official results
      responses:
        "200":
          description: Simulated hardware is a kind of its own.
          content:
            application/json:
              schema:
                type: object
                required: [hardware, router_cells]
                properties:
                  hardware: { type: array, items: { $ref: "#/components/schemas/CiHardware" } }
                  router_cells: { type: integer }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/index:
    get:
      summary: A few keys of every newest result on one kind of hardware
      parameters:
        - name: hardware
          in: query
          required: true
          description: An id from /ci/hardware.
          schema: { type: string }
      responses:
        "200":
          description: By model, then load. Unofficial runs are left out.
          content:
            application/json:
              schema:
                type: object
                required: [results, scores]
                properties:
                  results: { $ref: "#/components/schemas/CiColumns" }
                  scores: { $ref: "#/components/schemas/CiColumns" }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/newest:
    get:
      summary: The newest result of each configuration of one model on one kind of hardware
      parameters:
        - name: hardware
          in: query
          required: true
          description: An id from /ci/hardware.
          schema: { type: string }
        - name: model
          in: query
          description: Empty or left out for results that name no model.
          schema: { type: string }
      responses:
        "200":
          description: By load.
          content:
            application/json:
              schema:
                type: object
                required: [results, scores]
                properties:
                  results: { type: array, items: { $ref: "#/components/schemas/CiResult" } }
                  scores: { type: array, items: { $ref: "#/components/schemas/CiScore" } }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/history:
    get:
      summary: Every result of one model on one kind of hardware
      parameters:
        - name: hardware
          in: query
          required: true
          description: An id from /ci/hardware.
          schema: { type: string }
        - name: model
          in: query
          description: Empty or left out for results that name no model.
          schema: { type: string }
      responses:
        "200":
          description: By configuration, each oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [results, scores]
                properties:
                  results: { type: array, items: { $ref: "#/components/schemas/CiResult" } }
                  scores: { type: array, items: { $ref: "#/components/schemas/CiScore" } }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/router:
    get:
      summary: The router benchmark's cells
      parameters:
        - name: history
          in: query
          description: A topology such as 1P1D, to get all of its results instead, oldest first.
          schema: { type: string }
      responses:
        "200":
          description: The newest of each, by topology and concurrency. Their workers are simulated.
          content:
            application/json:
              schema:
                type: object
                required: [cells]
                properties:
                  cells: { type: array, items: { $ref: "#/components/schemas/CiCell" } }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/regressions:
    get:
      summary: How the newest results compare with those before them, and which losses have lasted
      responses:
        "200":
          description: Over all hardware.
          content:
            application/json:
              schema:
                type: object
                required: [performance, accuracy, router, lasting]
                properties:
                  performance: { $ref: "#/components/schemas/CiTally" }
                  accuracy: { $ref: "#/components/schemas/CiTally" }
                  router: { $ref: "#/components/schemas/CiTally" }
                  lasting: { $ref: "#/components/schemas/CiLasting" }
        default: { $ref: "#/components/responses/Refusal" }
  /ci/best:
    get:
      summary: The points on a study's frontier
      parameters:
        - name: study
          in: query
          description: Its label. Without it, the default study and the list of all.
          schema: { type: string }
      responses:
        "200":
          description: The frontier of `wattmark report`.
          content:
            application/json:
              schema:
                type: object
                required: [best]
                properties:
                  studies: { type: array, items: { type: string } }
                  best: { $ref: "#/components/schemas/CiBest" }
        default: { $ref: "#/components/responses/Refusal" }
components:
  schemas:
    CiHardware:
      type: object
      description: One kind of hardware.
      properties:
        id: { type: string }
        hardware: { $ref: "#/components/schemas/Text" }
        simulated: { type: boolean }
        configurations: { type: integer }
        scores: { type: integer }
        date: { type: [string, "null"], description: "Of its newest result." }
    CiColumns:
      type: object
      description: >-
        One list for each key, all of one length. The keys are some of CiResult's or CiScore's, with their change's
        severity and within_spread. It is empty if there are no rows.
      additionalProperties: { type: array }
    CiStep:
      type: [object, "null"]
      description: One figure against its previous value.
      properties:
        amount: { type: number, description: "In percent, or of a score the difference." }
        spread: { type: [number, "null"], description: "Three times the median step between the earlier values, in that unit. It takes four." }
        low: { type: [number, "null"], description: "Of the earlier values." }
        high: { type: [number, "null"], description: "Of the earlier values." }
        samples: { type: integer, description: "How many earlier values, up to 10." }
    CiChange:
      type: [object, "null"]
      description: Null if there is no earlier valid result with a date.
      properties:
        severity: { type: string, enum: [none, warning, critical] }
        within_spread: { type: boolean, description: "Noise could explain it. The severity stands." }
        throughput_pct: { $ref: "#/components/schemas/CiStep" }
        tpot_pct: { $ref: "#/components/schemas/CiStep" }
        score: { $ref: "#/components/schemas/CiStep" }
    CiEntry:
      type: object
      description: What every kind of result has.
      properties:
        date: { $ref: "#/components/schemas/Text" }
        commit: { $ref: "#/components/schemas/Text" }
        commit_url: { $ref: "#/components/schemas/Text" }
        run_id: { $ref: "#/components/schemas/Text" }
        run_url: { $ref: "#/components/schemas/Text" }
        valid: { type: boolean }
        last_of_day: { type: boolean, description: "Its configuration's last valid result of that UTC day." }
        copies: { type: integer, description: "How often a history published it again. Those are not listed." }
        change: { $ref: "#/components/schemas/CiChange" }
        repeats: { $ref: "#/components/schemas/Repeats" }
        level_changes:
          type: array
          description: In a history only. Those of `wattmark compare history` that began with this result.
          items: { $ref: "#/components/schemas/LevelChange" }
    Repeats:
      type: [object, "null"]
      description: Null unless it was measured several times. Each figure is where a point has it, in that unit.
      properties:
        count: { type: integer }
        confidence: { type: number, description: "Of the intervals, from 0 to 1." }
        point_ids: { type: array, items: { type: integer } }
        mean: { type: object }
        low: { type: object }
        high: { type: object }
    LevelEdge:
      type: object
      description: A result beside a change of level.
      properties:
        date: { $ref: "#/components/schemas/Text" }
        commit: { $ref: "#/components/schemas/Text" }
        commit_url: { $ref: "#/components/schemas/Text" }
        run_id: { $ref: "#/components/schemas/Text" }
        run_url: { $ref: "#/components/schemas/Text" }
        point_id: { $ref: "#/components/schemas/Figure" }
    LevelChange:
      type: object
      description: A figure moved and stayed. A share's change, low and high have no _pct, and are differences.
      properties:
        label: { type: string }
        kind: { enum: [point, router_cell, score] }
        key: { type: string, description: "The figure, such as output_tokens_per_s." }
        verdict: { enum: [better, worse] }
        stands: { type: boolean, description: It was for the worse and has not been mended. }
        before: { type: number, description: "The level, in the figure's unit." }
        after: { type: number }
        results_before: { type: integer }
        results_after: { type: integer }
        change_pct: { type: number }
        low_pct: { type: number, description: Of its 95% interval. }
        high_pct: { type: number }
        change: { type: number }
        low: { type: number }
        high: { type: number }
        first: { $ref: "#/components/schemas/LevelEdge" }
        last_before: { $ref: "#/components/schemas/LevelEdge" }
        surely_before: { $ref: "#/components/schemas/LevelEdge" }
        surely_after: { $ref: "#/components/schemas/LevelEdge" }
    CiRole:
      type: [object, "null"]
      description: One pool of engines. What was not recorded is null, not 1.
      properties:
        gpus: { $ref: "#/components/schemas/Figure" }
        workers: { $ref: "#/components/schemas/Figure" }
        tp: { $ref: "#/components/schemas/Figure" }
        ep: { $ref: "#/components/schemas/Figure" }
        pp: { $ref: "#/components/schemas/Figure" }
        dcp: { $ref: "#/components/schemas/Figure" }
        dp_attention: { type: [boolean, "null"] }
    CiLatency:
      type: [object, "null"]
      description: In milliseconds.
      properties:
        mean: { $ref: "#/components/schemas/Figure" }
        p50: { $ref: "#/components/schemas/Figure" }
        p90: { $ref: "#/components/schemas/Figure" }
        p99: { $ref: "#/components/schemas/Figure" }
    CiPrevious:
      type: [object, "null"]
      description: The result that it was judged against.
      properties:
        point_id: { type: integer }
        date: { $ref: "#/components/schemas/Text" }
        same_image: { type: boolean }
        same_settings: { type: boolean }
    CiAccuracy:
      type: [object, "null"]
      description: Of a newest result only. The score of its deployment, else the newest of its model, engine, precision and speculation.
      properties:
        task: { type: string }
        score: { $ref: "#/components/schemas/Figure" }
        date: { $ref: "#/components/schemas/Text" }
        same_deployment: { type: boolean }
    CiResult:
      type: object
      description: A point, with the same keys whatever format it came from.
      allOf: [{ $ref: "#/components/schemas/CiEntry" }]
      properties:
        point_id: { type: integer }
        configuration: { type: integer, description: "Shared by the results of one history." }
        case: { $ref: "#/components/schemas/Text" }
        model: { $ref: "#/components/schemas/Text" }
        hardware: { $ref: "#/components/schemas/Text" }
        engine: { $ref: "#/components/schemas/Text" }
        precision: { $ref: "#/components/schemas/Text" }
        speculation: { $ref: "#/components/schemas/Text" }
        fingerprint: { $ref: "#/components/schemas/Text" }
        image: { $ref: "#/components/schemas/Text" }
        layout_label: { $ref: "#/components/schemas/Text" }
        driver: { type: [string, "null"], description: "Its tag `driver`." }
        log: { type: [string, "null"], description: "The name of its server's log." }
        offload: { type: boolean }
        simulated: { type: boolean }
        disaggregated: { type: boolean }
        agentic: { type: boolean }
        gpus: { type: [number, "null"], description: "Of all roles. Figures per GPU divide by it." }
        prefill: { $ref: "#/components/schemas/CiRole" }
        decode: { $ref: "#/components/schemas/CiRole" }
        workload_label: { type: string }
        loop: { type: string, description: "closed, open or schedule." }
        concurrency: { $ref: "#/components/schemas/Figure" }
        asked_requests_per_s: { $ref: "#/components/schemas/Figure" }
        speedup: { $ref: "#/components/schemas/Figure" }
        interactivity_basis: { type: string, description: "median_tpot, mean_tpot, p90_itl or p90_tpot_with_ttft." }
        interactivity_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        total_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        total_tokens_per_s_per_gpu: { $ref: "#/components/schemas/Figure" }
        input_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        input_tokens_per_s_per_gpu: { $ref: "#/components/schemas/Figure" }
        output_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        output_tokens_per_s_per_gpu: { $ref: "#/components/schemas/Figure" }
        ttft_ms: { $ref: "#/components/schemas/CiLatency" }
        tpot_ms: { $ref: "#/components/schemas/CiLatency" }
        e2e_ms: { $ref: "#/components/schemas/CiLatency" }
        completed: { type: [number, "null"], description: "Requests." }
        failed: { type: [number, "null"], description: "Requests." }
        cache_hit_rate: { type: [number, "null"], description: "Of the input tokens, from 0 to 1." }
        reasons: { type: array, items: { type: string }, description: Why it is invalid. }
        previous: { $ref: "#/components/schemas/CiPrevious" }
        accuracy: { $ref: "#/components/schemas/CiAccuracy" }
        outdone_by: { type: array, items: { type: integer }, description: Of a newest agentic result; the points that beat it. }
    CiScore:
      type: object
      description: An accuracy result. Shares are from 0 to 1, and an incomplete one has no score.
      allOf: [{ $ref: "#/components/schemas/CiEntry" }]
      properties:
        evaluation_id: { type: integer }
        configuration: { type: integer, description: "Shared by the results of one history." }
        case: { $ref: "#/components/schemas/Text" }
        model: { $ref: "#/components/schemas/Text" }
        hardware: { $ref: "#/components/schemas/Text" }
        engine: { $ref: "#/components/schemas/Text" }
        precision: { $ref: "#/components/schemas/Text" }
        speculation: { $ref: "#/components/schemas/Text" }
        image: { $ref: "#/components/schemas/Text" }
        layout_label: { $ref: "#/components/schemas/Text" }
        protocol_id: { $ref: "#/components/schemas/Text" }
        simulated: { type: boolean }
        disaggregated: { type: boolean }
        task: { type: string }
        concurrency: { $ref: "#/components/schemas/Figure" }
        few_shot: { $ref: "#/components/schemas/Figure" }
        score: { $ref: "#/components/schemas/Figure" }
        score_stderr: { $ref: "#/components/schemas/Figure" }
        strict_score: { $ref: "#/components/schemas/Figure" }
        baseline: { $ref: "#/components/schemas/Figure" }
        of_baseline_pct: { $ref: "#/components/schemas/Figure" }
        threshold: { $ref: "#/components/schemas/Figure" }
        resolved: { $ref: "#/components/schemas/Figure" }
        total: { $ref: "#/components/schemas/Figure" }
        draft_acceptance: { $ref: "#/components/schemas/Figure" }
        margin: { type: [number, "null"], description: "The score less its threshold." }
    CiCell:
      type: object
      description: One topology and concurrency of the router benchmark.
      allOf: [{ $ref: "#/components/schemas/CiEntry" }]
      properties:
        name: { type: string }
        case: { type: string }
        topology: { type: string }
        source: { type: string, enum: [own, imported] }
        policy: { $ref: "#/components/schemas/Text" }
        point_id: { $ref: "#/components/schemas/Figure" }
        prefill_workers: { $ref: "#/components/schemas/Figure" }
        decode_workers: { $ref: "#/components/schemas/Figure" }
        concurrency: { $ref: "#/components/schemas/Figure" }
        duration_s: { $ref: "#/components/schemas/Figure" }
        completed: { $ref: "#/components/schemas/Figure" }
        failed: { $ref: "#/components/schemas/Figure" }
        requests_per_s: { $ref: "#/components/schemas/Figure" }
        mean_ms: { $ref: "#/components/schemas/Figure" }
        p99_ms: { $ref: "#/components/schemas/Figure" }
        p999_ms: { $ref: "#/components/schemas/Figure" }
    CiLasting:
      type: object
      description: The changes of level of `wattmark compare history` that were for the worse and are not mended.
      properties:
        configurations: { type: integer, description: "Those with enough runs to search." }
        regressed: { type: integer, description: "Those with such a change." }
        standing_regressions: { type: integer, description: "The changes, one for each figure." }
        listed:
          type: array
          description: Up to 30 configurations, the worst first. Each is its newest result, with its largest change.
          items:
            type: object
            properties:
              level_change: { $ref: "#/components/schemas/LevelChange" }
    CiTally:
      type: object
      description: Counts of configurations, each by its newest result.
      properties:
        copies: { type: integer, description: "Republished results that were set aside, over all runs." }
        configurations: { type: integer }
        valid: { type: integer }
        compared: { type: integer }
        warning: { type: integer }
        critical: { type: integer }
        within_spread: { type: integer, description: "Of the warnings and critical ones." }
        with_threshold: { type: integer, description: "Of accuracy only." }
        below_threshold: { type: integer, description: "Of accuracy only." }
        date: { $ref: "#/components/schemas/Text" }
        listed:
          type: array
          description: >-
            Up to 30 that regressed, or whose score is below its threshold, the latest day first. Each is a CiCell,
            or a CiResult or CiScore with the hardware_id of /ci/hardware.
          items: { $ref: "#/components/schemas/CiEntry" }
    CiLeader:
      type: object
      description: A point that no other beats on both throughput and interactivity.
      properties:
        point_id: { type: integer }
        curve_label: { type: string }
        hardware_id: { type: string }
        hardware: { $ref: "#/components/schemas/Text" }
        layout_label: { $ref: "#/components/schemas/Text" }
        date: { $ref: "#/components/schemas/Text" }
        loop: { type: string, description: "closed, open or schedule." }
        concurrency: { $ref: "#/components/schemas/Figure" }
        asked_requests_per_s: { $ref: "#/components/schemas/Figure" }
        speedup: { $ref: "#/components/schemas/Figure" }
        interactivity_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        ttft_p50_ms: { $ref: "#/components/schemas/Figure" }
        throughput_tokens_per_s: { type: [number, "null"], description: "Total; per GPU if the study is." }
        avg_power_w: { type: [number, "null"], description: "Per GPU, if validated." }
    CiBest:
      type: [object, "null"]
      description: Null if no study has a frontier. Its points are by rising interactivity.
      properties:
        study: { type: string }
        interactivity_basis: { type: string }
        model: { $ref: "#/components/schemas/Text" }
        simulated: { type: boolean }
        per_gpu: { type: boolean }
        curves: { type: integer }
        frontier: { type: array, items: { $ref: "#/components/schemas/CiLeader" } }

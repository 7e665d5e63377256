paths:
  /plan/size-controls:
    get:
      summary: Where the sizing's inputs start for one study, and the values that a static copy holds
      parameters:
        - $ref: "#/components/parameters/Study"
      responses:
        "200":
          description: Each value is a parameter's text, and an empty one leaves it out. A server takes any value.
          content:
            application/json:
              schema:
                type: object
                required: [demand, floor, rack_budget, demands, floors, slos, budgets, rack_budgets]
                properties:
                  demand: { type: string, description: Output tokens/s. }
                  floor: { type: string, description: Tokens/s per user. }
                  rack_budget: { type: string }
                  demands: { type: array, items: { type: string } }
                  floors: { type: array, items: { type: string } }
                  slos: { type: array, items: { type: string } }
                  budgets: { type: array, items: { type: string } }
                  rack_budgets: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  /plan/size:
    get:
      summary: The cheapest measured fleet for a demand, or the most that a power budget delivers
      parameters:
        - $ref: "#/components/parameters/Study"
        - name: demand
          in: query
          description: Such as 800, 50k or 2M. Without it, the best is the fleet with the most output tokens/s in power_budget.
          schema: { type: string }
        - name: unit
          in: query
          description: Of the demand. By default output-tokens-per-s.
          schema:
            type: string
            enum: [total-tokens-per-s, input-tokens-per-s, output-tokens-per-s, requests-per-s, users]
        - name: slo
          in: query
          description: A limit, such as ttft_ms.p99<500.
          schema: { type: array, maxItems: 20, items: { type: string } }
        - name: floor
          in: query
          description: The least tokens/s per user.
          schema: { type: number, minimum: 0, maximum: 1000000000 }
        - name: headroom
          in: query
          description: The percentage of capacity to have beyond the demand.
          schema: { type: number, minimum: 0, maximum: 1000 }
        - name: power_budget
          in: query
          description: At the utility meter, such as 750kW or 2MW.
          schema: { type: string }
        - name: power
          in: query
          description: What a fleet needs of that budget. By default provisioned.
          schema: { type: string, enum: [provisioned, modelled] }
        - name: buy
          in: query
          description: The least that can be paid for. The usual is a rack of an NVL72, else a host.
          schema: { type: string, enum: [usual, gpu, host, rack] }
        - name: all
          in: query
          description: Lists every setup, and not just each series' closest.
          schema: { type: boolean, default: false }
        - $ref: "#/components/parameters/GpusPerRack"
        - $ref: "#/components/parameters/PlanTier"
        - $ref: "#/components/parameters/PlanGpuPrice"
        - $ref: "#/components/parameters/PlanPercentile"
      responses:
        "200":
          description: What `wattmark plan size --json` prints for the study, and that command.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PlanSize" }
        default: { $ref: "#/components/responses/Refusal" }
  /plan/racks:
    get:
      summary: The whole racks that fit a power budget
      parameters:
        - name: power_budget
          in: query
          required: true
          description: At the utility meter, such as 750kW or 2MW.
          schema: { type: string }
        - name: hardware
          in: query
          description: A key of /hardware, or a glob. By default all.
          schema: { type: array, maxItems: 50, items: { type: string } }
        - $ref: "#/components/parameters/GpusPerRack"
      responses:
        "200":
          description: What `wattmark plan size --power-budget POWER --json` prints, and that command.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PlanSize" }
        default: { $ref: "#/components/responses/Refusal" }
components:
  parameters:
    GpusPerRack:
      name: gpus_per_rack
      in: query
      description: For hardware with no rack profile. By default four chassis.
      schema: { type: integer, minimum: 1, maximum: 10000 }
  schemas:
    PlanSize:
      type: object
      required: [plan, inputs, studies, racks, command_argv]
      properties:
        plan: { type: string }
        inputs: { type: object, description: "Every input, with the defaults filled in." }
        command_argv: { type: array, items: { type: string }, description: The command line with the same figures. }
        studies:
          type: array
          description: The study, for /plan/size.
          items:
            type: object
            required: [label, best, reason, others, next_point, assumptions]
            properties:
              label: { type: string }
              simulated: { type: boolean }
              best: { oneOf: [{ $ref: "#/components/schemas/PlanOffer" }, { type: "null" }] }
              reason: { type: [string, "null"], description: "With no best, the outcome of the closest setup." }
              others:
                type: array
                description: Those that serve, from the best; then the rest, from the closest.
                items: { $ref: "#/components/schemas/PlanOffer" }
              setups: { type: integer }
              outcomes: { type: object, description: How many setups had each outcome. }
              assumptions: { type: array, items: { type: object }, description: Each has a code and a text. }
              next_point:
                type: [object, "null"]
                description: Null with no demand.
                properties:
                  kind: { type: string, enum: [between, higher, lower, missing-figure, repeat] }
                  from: { type: object, description: The measured point whose deployment to load. }
                  pressure: { type: object }
                  guessed_gpus: { $ref: "#/components/schemas/Figure" }
                  guessed_usd_per_hour: { $ref: "#/components/schemas/Figure" }
                  might_save_pct: { $ref: "#/components/schemas/Figure" }
                  commands: { type: [object, "null"], description: "load_argv, run_argv and caveats." }
        racks:
          type: array
          description: One for each hardware, for /plan/racks.
          items:
            type: object
            required: [hardware, gpus_per_rack, rack_size_from, fits]
            properties:
              hardware: { type: string }
              gpus_per_rack: { $ref: "#/components/schemas/Figure" }
              rack_size_from: { type: string, enum: [unknown, profile, name, user, assumed] }
              fits: { type: array, items: { $ref: "#/components/schemas/PlanRackFit" } }
    PlanOffer:
      type: object
      description: One deployment at one load, by the worst of its repeats.
      required: [series, point_id, outcome, replicas, gpus, usd_per_hour]
      properties:
        series: { type: string }
        point_id: { type: integer }
        outcome: { type: string, description: "A stable code, such as best, costs-more, delivers-less or misses-limit." }
        detail: { $ref: "#/components/schemas/Text" }
        repeats: { type: integer }
        limits: { type: array, items: { type: object }, description: "Each limit, its worst value, that repeat's point_id, and whether it holds." }
        interactivity_tokens_per_s: { type: [number, "null"], description: "Per user, by the study's interactivity_source." }
        interactivity_absent: { type: [string, "null"], description: "Why it is null, as for ttft_absent." }
        ttft_s: { type: [number, "null"], description: "Time to the first token, by ttft_statistic." }
        ttft_statistic: { type: string, enum: [p50, p75, p90] }
        ttft_absent: { type: [string, "null"], description: "Why it is null: not-recorded, not-in-every-repeat or not-judged." }
        ttft_limited: { type: boolean, description: Whether a limit caps TTFT or a time that includes it. }
        ttft_caution: { type: [string, "null"], description: "If none does, a sentence with the flag to add." }
        fleet_capacity: { type: [number, "null"], description: "Of all the replicas, in the demand's unit, else output tokens/s. Null if over the budget." }
        shortfall_pct: { type: [number, "null"], description: "With no demand, how much less it delivers than the best." }
        capacity_per_replica: { type: [number, "null"], description: "In the demand's unit." }
        replicas: { $ref: "#/components/schemas/Figure" }
        gpus: { type: [number, "null"], description: "Those that are paid for." }
        gpus_in_use: { $ref: "#/components/schemas/Figure" }
        hosts: { $ref: "#/components/schemas/Figure" }
        racks: { $ref: "#/components/schemas/Figure" }
        headroom_pct: { $ref: "#/components/schemas/Figure" }
        provisioned_kw: { $ref: "#/components/schemas/Figure" }
        modelled_kw: { type: [number, "null"], description: "With PUE and the reserve." }
        budget_left_kw: { type: [number, "null"], description: "Below 0 if it is over." }
        usd_per_hour: { $ref: "#/components/schemas/Figure" }
        usd_per_million_tokens: { type: [number, "null"], description: "At the demand, with idle GPUs paid for." }
        extra_cost_pct: { type: [number, "null"], description: "Over the best." }
    PlanRackFit:
      type: object
      description: Power is at the utility meter.
      required: [basis, boundary, reason, racks, gpus]
      properties:
        basis: { type: string, enum: [provisioned, modelled, observed-peak] }
        boundary: { type: string }
        reason: { type: [string, "null"], description: "Why there are no figures, as a stable code." }
        racks: { $ref: "#/components/schemas/Figure" }
        fewest_racks: { type: [number, "null"], description: "At the wasteful end of the model's band." }
        gpus: { $ref: "#/components/schemas/Figure" }
        kw_per_rack: { $ref: "#/components/schemas/Figure" }
        left_kw: { $ref: "#/components/schemas/Figure" }
        pue: { type: [number, "null"], description: "Null if the figure has its cooling within it." }
        reserve: { $ref: "#/components/schemas/Figure" }
        simulated: { type: boolean }
        cautions: { type: array, items: { type: string } }

paths:
  /live:
    get:
      summary: How far each recent `wattmark run` has got
      description: It changes while the store's revision does not, so poll it. A static copy lacks it.
      responses:
        "200":
          description: Up to 20 runs of the last day, the newest first. One that went well is listed for an hour.
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs: { type: array, items: { $ref: "#/components/schemas/LiveRun" } }
        default: { $ref: "#/components/responses/Refusal" }
components:
  schemas:
    LiveRun:
      type: object
      required: [run_id, matrix, launcher, state, started_at, heard_at, time_left_s, cases]
      properties:
        run_id: { type: string }
        matrix: { type: string, description: The name of its file. }
        launcher: { type: string, enum: [local, slurm] }
        state:
          type: string
          enum: [running, done, failed, interrupted, silent]
          description: A silent run never ended, and has not been heard from for 30 s.
        started_at: { $ref: "#/components/schemas/Text" }
        heard_at: { type: string, description: When it last wrote to the store. }
        time_left_s:
          type: [number, "null"]
          description: A guess, for its points alone. Null until there is one, and while a Slurm job waits.
        cases: { type: array, items: { $ref: "#/components/schemas/LiveCase" } }
    LiveCase:
      type: object
      required: [name, status, activity, planned_points, points, error, log, log_tail]
      properties:
        name: { type: string }
        status: { type: string, enum: [not_started, queued, running, done, failed, interrupted, unknown] }
        activity:
          type: [object, "null"]
          properties:
            step: { type: string, description: "Such as queued, starting, warm-up or measuring." }
            phase: { $ref: "#/components/schemas/Text" }
            level: { type: [string, "null"], description: The load of the point that is being measured. }
            share_done: { type: [number, "null"], description: "Of the step, from 0 to 1." }
            time_left_s: { type: [number, "null"], description: "Of the run; under Slurm, of this case's job." }
        planned_points: { type: integer }
        planned_scores: { type: integer }
        scores: { type: integer, description: Accuracy results so far. }
        points:
          type: array
          description: Those stored so far, and those that --resume kept.
          items:
            type: object
            properties:
              point_id: { type: integer }
              pressure_label: { type: string }
              simulated: { type: boolean }
              valid: { type: boolean }
              reasons: { type: array, items: { type: string } }
              output_tokens_per_s: { $ref: "#/components/schemas/Figure" }
              interactivity_tokens_per_s: { $ref: "#/components/schemas/Figure" }
        slurm_job: { $ref: "#/components/schemas/Text" }
        error: { type: [string, "null"], description: Why it failed. }
        log: { type: [string, "null"], description: A path on the host that ran it. }
        log_tail: { type: array, items: { type: string }, description: The last lines of a failed case's log. }
        log_file_id:
          type: [integer, "null"]
          description: For /logs, once the store has the last 4 MiB of a failed case's log.

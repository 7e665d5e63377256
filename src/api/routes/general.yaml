openapi: "3.1.0"
info:
  title: wattmark
  version: "1"
  description: >-
    The figures behind the dashboard. Every route only reads. Keys end in their unit, and a figure that was not
    measured is null, never 0. Text with a NUL is refused, and a request of over 64 KiB gets a 431 with no
    JSON. Later releases may add routes, parameters and keys, and keep these.
servers:
  - url: /api/v1
paths:
  /about:
    get:
      summary: The program and its store
      responses:
        "200":
          description: Cheap enough to poll.
          content:
            application/json:
              schema:
                type: object
                required: [version, store, revision, empty, exported_at]
                properties:
                  version: { type: string }
                  store: { type: string, description: "Its path, or its URL without the password." }
                  revision: { type: string, description: Changes whenever any answer may have. }
                  empty: { type: boolean }
                  exported_at: { type: [string, "null"], description: Null unless this is a static copy. }
        default: { $ref: "#/components/responses/Refusal" }
  /hardware:
    get:
      summary: The hardware, prices and cost tiers in effect
      responses:
        "200":
          description: The built-in figures, with those of --hardware-file laid over them.
          content:
            application/json:
              schema:
                type: object
                required: [hardware]
                properties:
                  hardware:
                    type: array
                    items:
                      type: object
                      properties:
                        key: { type: string, description: What a point has as its hardware. }
                        name: { type: string }
                        vendor: { type: string }
                        tdp_w: { $ref: "#/components/schemas/Figure" }
                        all_in_kw: { type: [number, "null"], description: "Provisioned for one GPU, with cooling." }
                        usd_per_gpu_hour: { type: object, description: By tier. }
                        price_note: { type: string }
                        power_model: { enum: [chassis, rack, null], description: The kind of its profile. }
                  price_table: { type: string, description: The one in use. }
                  price_tables: { type: array, items: { type: string } }
                  tiers: { type: object, description: What each means. }
                  default_tier: { type: string }
                  revision: { type: string, description: Of the power model. }
                  sha256: { type: string, description: Of the power model. }
        default: { $ref: "#/components/responses/Refusal" }
  /report:
    get:
      summary: Every point, with its curve and frontier
      responses:
        "200":
          description: What `wattmark report --json` prints.
          content:
            application/json:
              schema:
                type: object
                required: [points, curves, groups]
                properties:
                  points: { type: array, items: { $ref: "#/components/schemas/StoredPoint" } }
                  curves: { type: array, items: { type: object } }
                  groups: { type: array, items: { type: object } }
        default: { $ref: "#/components/responses/Refusal" }
  /openapi.json:
    get:
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: { type: object, required: [openapi, paths] }
        default: { $ref: "#/components/responses/Refusal" }
components:
  responses:
    Refusal:
      description: >-
        400 for a bad or unknown parameter, 403 for a foreign Host header on loopback, 404 for what is not stored,
        405 for any method but GET and HEAD, 500 for a store that cannot be read.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [problem, remedy]
                properties:
                  problem: { type: string }
                  remedy: { type: string }
  schemas:
    Figure: { type: [number, "null"] }
    Text: { type: [string, "null"] }
    OwnPrice: { type: string, pattern: '^([^=\x00]+=)?(0\.0*[1-9][0-9]*|[1-9][0-9]*(\.[0-9]+)?)$', maxLength: 200 }

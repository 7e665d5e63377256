-- A store as version 0.1 wrote it. Every later release must read it, so this file never changes.
PRAGMA user_version = 1;
PRAGMA application_id = 0x57744D6B;

CREATE TABLE points (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  case_name     TEXT NOT NULL,
  started_at_ns INTEGER NOT NULL,  -- Since 1970, UTC. All other times count from here.
  deployment    TEXT NOT NULL,     -- JSON, like the next four.
  workload      TEXT NOT NULL,
  pressure      TEXT NOT NULL,
  plan          TEXT NOT NULL,
  summary       TEXT               -- NULL if the point was never finished.
);

CREATE TABLE requests (
  id                    INTEGER PRIMARY KEY,  -- point_id << 40, plus a count: a point's rows lie together.
  point_id              INTEGER NOT NULL,
  request_index         INTEGER NOT NULL,
  conversation          INTEGER NOT NULL,
  agent                 INTEGER NOT NULL,
  turn                  INTEGER NOT NULL,
  warm_up               INTEGER NOT NULL,
  due_ns                INTEGER NOT NULL,
  sent_ns               INTEGER NOT NULL,
  ended_ns              INTEGER NOT NULL,
  first_answer_ns       INTEGER,
  http_status           INTEGER,
  cause                 TEXT NOT NULL,
  error                 TEXT NOT NULL,
  finish_reason         TEXT NOT NULL,
  asked_input_tokens    INTEGER,
  asked_output_tokens   INTEGER,
  planned_cached_tokens INTEGER NOT NULL,
  input_tokens          INTEGER,
  output_tokens         INTEGER,
  cached_tokens         INTEGER,
  send_lag_ns           INTEGER NOT NULL,
  read_lag_ns           INTEGER NOT NULL,
  merged_chunks         INTEGER NOT NULL,
  stamp_error_ns        INTEGER NOT NULL,
  new_connection        INTEGER NOT NULL,
  outcome               TEXT NOT NULL,
  token_source          TEXT NOT NULL,
  chunks                INTEGER NOT NULL,
  first_chunk_ns        INTEGER,
  last_chunk_ns         INTEGER,
  chunk_gaps            BLOB  -- Nanoseconds, as zigzag LEB128.
);

CREATE TABLE series (
  id       INTEGER PRIMARY KEY,
  point_id INTEGER NOT NULL,
  name     TEXT NOT NULL,
  labels   TEXT NOT NULL
);
CREATE INDEX series_by_point ON series (point_id);

CREATE TABLE samples (
  series_id INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  at_ns     INTEGER NOT NULL,
  value     REAL,  -- NULL if the reading was not a number.
  PRIMARY KEY (series_id, position)
) WITHOUT ROWID;

INSERT INTO points VALUES (1, 'chat', 1767225600000000000,
  '{"model":"m","hardware":"b200","engine":"vllm","precision":"fp8","gpus":24,"prefill_gpus":4,"decode_gpus":20,"settings":{"--tp":"4"},"simulated":false}',
  '{"kind":"synthetic","isl":1024,"osl":3,"source":"","settings":{"endpoint":"chat"}}',
  '{"loop":"closed","concurrency":8,"requests_per_s":null,"speedup":null}',
  '{"seed":42}',
  '{"requests":{"sent":2,"completed":1,"failed":1,"unfinished":0},"failures":{"http_500":{"count":1,"example":"boom"}},"duration_s":0.25,"input_tokens":1030,"output_tokens":3,"cached_tokens":512,"asked_input_tokens":1024,"unfinished_output_tokens":0,"token_source":"server","input_length":null,"output_length":null,"ttft_ms":{"count":1,"mean":200,"min":200,"max":200,"std":null,"p1":200,"p5":200,"p10":200,"p25":200,"p50":200,"p75":200,"p90":200,"p95":200,"p99":200,"p999":200},"tpot_ms":null,"itl_ms":null,"e2e_ms":null,"second_token_ms":null,"first_answer_ms":null,"ttft_from_due_ms":null,"e2e_from_due_ms":null,"interactivity_tokens_per_s":100,"interactivity_basis":"median_tpot","requests_per_s":4,"input_tokens_per_s":4120,"output_tokens_per_s":12,"total_tokens_per_s":4132,"goodput_requests_per_s":2,"asked_requests_per_s":5,"sent_requests_per_s":4.5,"steady_state":{"start_s":0.05,"end_s":0.2,"requests_per_s":4,"output_tokens_per_s":13,"total_tokens_per_s":4200},"time_weighted":{"tokens_in_flight":{"mean":1031,"min":1030,"max":1033,"std":1,"p50":1030,"p90":1032,"p95":1033,"p99":1033}},"server_metrics":{"preemptions":0},"client":{"send_lag_ms":null,"read_lag_ms":null,"chunks":3,"merged_chunks":1,"connections":2,"client_bound":false},"verdict":{"valid":false,"reasons":["failures: 1 of 2"],"warnings":["few_samples: 1"]}}');
INSERT INTO points VALUES (2, '', 1767225700000000000, '{}', '{}', '{}', '{}', NULL);

INSERT INTO requests VALUES (1099511627776, 1, 7, 11, 2, 3, 1, 100, 200, 230000000, 200000500, 200, '', '', 'length',
  1024, 4, 500, 1030, 3, 512, 31, 32, 1, 33, 1, 'completed', 'tokenizer', 3, 200000200, 210000500, X'D80480DAC409');
INSERT INTO requests VALUES (1099511627777, 1, 8, 12, 0, 0, 0, 300, 400, 500, NULL, 500, 'http_500', 'boom', '',
  NULL, NULL, 0, NULL, NULL, NULL, 0, 0, 0, 0, 0, 'failed', 'server', 0, NULL, NULL, NULL);

INSERT INTO series VALUES (1, 1, 'vllm:num_requests_running', 'engine="0"');
INSERT INTO samples VALUES (1, 0, 0, 0.0), (1, 1, 333000000, 2.5);

-- The incumbent's tables as its older dumps have them.
CREATE TABLE configs (
    id serial PRIMARY KEY,
    hardware text NOT NULL, framework text NOT NULL, model text NOT NULL, precision text NOT NULL, spec_method text NOT NULL,
    disagg boolean NOT NULL, is_multinode boolean NOT NULL,
    prefill_tp smallint NOT NULL, prefill_ep smallint NOT NULL, prefill_dp_attention boolean NOT NULL, prefill_num_workers smallint NOT NULL,
    decode_tp smallint NOT NULL, decode_ep smallint NOT NULL, decode_dp_attention boolean NOT NULL, decode_num_workers smallint NOT NULL,
    num_prefill_gpu smallint NOT NULL, num_decode_gpu smallint NOT NULL
);
CREATE TABLE workflow_runs (
    id bigserial PRIMARY KEY, github_run_id bigint NOT NULL, run_attempt smallint NOT NULL, name text NOT NULL,
    status text, conclusion text, head_sha text, head_branch text, html_url text,
    created_at timestamptz NOT NULL, run_started_at timestamptz, date date NOT NULL,
    UNIQUE (github_run_id, run_attempt)
);
CREATE TABLE benchmark_results (
    id bigserial PRIMARY KEY, workflow_run_id bigint NOT NULL, config_id integer NOT NULL,
    benchmark_type text NOT NULL, offload_mode text NOT NULL, image text, error text, date date NOT NULL,
    isl integer, osl integer, conc integer NOT NULL, metrics jsonb NOT NULL, workers jsonb, server_log_id bigint, trace_replay_id bigint
);
CREATE INDEX ON benchmark_results (workflow_run_id);
CREATE TABLE eval_results (
    id bigserial PRIMARY KEY, workflow_run_id bigint NOT NULL, config_id integer NOT NULL,
    task text NOT NULL, lm_eval_version text, date date NOT NULL, isl integer, osl integer, conc integer, metrics jsonb NOT NULL
);
CREATE INDEX ON eval_results (workflow_run_id);
CREATE TABLE eval_samples (
    id bigserial PRIMARY KEY, eval_result_id bigint NOT NULL, doc_id integer NOT NULL,
    prompt text, target text, response text, passed boolean, score numeric, metrics jsonb, data jsonb,
    UNIQUE (eval_result_id, doc_id)
);
CREATE TABLE run_stats (
    id bigserial PRIMARY KEY, workflow_run_id bigint NOT NULL, hardware text NOT NULL, date date NOT NULL,
    n_success integer NOT NULL, total integer NOT NULL,
    UNIQUE (workflow_run_id, hardware)
);
CREATE TABLE changelog_entries (
    id bigserial PRIMARY KEY, workflow_run_id bigint NOT NULL, date date NOT NULL,
    base_ref text NOT NULL, head_ref text NOT NULL, description text NOT NULL, pr_link text, config_keys text[] NOT NULL,
    UNIQUE (workflow_run_id, base_ref, head_ref)
);
CREATE TABLE server_logs (id bigserial PRIMARY KEY, server_log text NOT NULL);

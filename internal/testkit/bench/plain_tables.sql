-- Normalises the bare load: runs, configs, and points with their metrics as jsonb.
CREATE TABLE runs AS
SELECT DISTINCT run_id AS id, created_at::date AS date, created_at AS started_at,
       'https://github.com/SemiAnalysisAI/InferenceX/actions/runs/' || run_id || '/attempts/1' AS url
FROM loaded;
ALTER TABLE runs ADD PRIMARY KEY (id);

CREATE TEMPORARY VIEW results AS
SELECT run_id, fields, f.*, hashtextextended(f::text, 0) AS config_id
FROM loaded, jsonb_to_record(fields) f (
    infmax_model_prefix text, hw text, framework text, precision text, spec_decoding text, disagg boolean, is_multinode boolean,
    tp int, ep int, dp_attention boolean, prefill_tp int, prefill_ep int, prefill_dp_attention boolean, prefill_num_workers int,
    decode_tp int, decode_ep int, decode_dp_attention boolean, decode_num_workers int, num_prefill_gpu int, num_decode_gpu int)
WHERE fields ? 'tput_per_gpu';

CREATE TABLE configs AS
SELECT DISTINCT config_id AS id, hw AS hardware, framework, infmax_model_prefix AS model, precision, spec_decoding AS spec_method, disagg, is_multinode,
       coalesce(prefill_tp, tp) AS prefill_tp, coalesce(prefill_ep, ep) AS prefill_ep,
       coalesce(prefill_dp_attention, dp_attention) AS prefill_dp_attention, coalesce(prefill_num_workers, 0) AS prefill_num_workers,
       coalesce(decode_tp, tp) AS decode_tp, coalesce(decode_ep, ep) AS decode_ep,
       coalesce(decode_dp_attention, dp_attention) AS decode_dp_attention, coalesce(decode_num_workers, 0) AS decode_num_workers,
       coalesce(num_prefill_gpu, tp) AS num_prefill_gpu, coalesce(num_decode_gpu, tp) AS num_decode_gpu
FROM results;
ALTER TABLE configs ADD PRIMARY KEY (id);

CREATE TABLE points AS
SELECT row_number() OVER () AS id, run_id, config_id, 'single_turn' AS benchmark_type, 'off' AS offload_mode,
       (fields ->> 'isl')::int AS isl, (fields ->> 'osl')::int AS osl, (fields ->> 'conc')::int AS conc, fields ->> 'image' AS image,
       (SELECT jsonb_object_agg(key, value) FROM jsonb_each(fields) WHERE key ~ '(tput_per_gpu|_itl|_e2el|_tpot|_ttft|_intvty)$') AS metrics
FROM results;
CREATE INDEX ON points (config_id);

DROP TABLE loaded CASCADE;
ANALYZE;

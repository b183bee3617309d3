-- The points of each curve's newest run, as the latest-benchmarks reply has them.
SELECT coalesce(json_agg(latest), '[]') FROM (
    SELECT p.id::text, c.hardware, c.framework, c.model, c.precision, c.spec_method, c.disagg, c.is_multinode,
           c.prefill_tp, c.prefill_ep, c.prefill_dp_attention, c.prefill_num_workers,
           c.decode_tp, c.decode_ep, c.decode_dp_attention, c.decode_num_workers, c.num_prefill_gpu, c.num_decode_gpu,
           p.benchmark_type, p.offload_mode, p.isl, p.osl, p.conc, p.image, p.metrics, r.date, r.url AS run_url,
           rank() OVER (PARTITION BY c.hardware, c.framework, c.precision, c.spec_method, c.disagg, p.isl, p.osl, p.offload_mode
                        ORDER BY r.date DESC, r.started_at DESC, r.id DESC) AS rank
    FROM configs c JOIN points p ON p.config_id = c.id JOIN runs r ON r.id = p.run_id
    WHERE c.model = $1) latest
WHERE rank = 1

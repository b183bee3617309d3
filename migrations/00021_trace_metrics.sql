-- +goose Up

CREATE TABLE newly_traced_runs (run_id bigint PRIMARY KEY);
COMMENT ON TABLE newly_traced_runs IS 'Runs with a trace whose summary is not yet among the metrics of its point. They are derived again after a batch of attachments.';
INSERT INTO newly_traced_runs SELECT DISTINCT run_id FROM attachments JOIN traces USING (content_id);

-- What its newer releases add.
ALTER TABLE workflow_runs ADD append_only boolean NOT NULL DEFAULT false;
ALTER TABLE changelog_entries ADD append_only boolean NOT NULL DEFAULT false;
ALTER TABLE benchmark_results ADD recipe_fingerprint text, ADD power_invalid_reasons jsonb, ADD power_audit jsonb;
ALTER TABLE server_logs ADD file_name text, ADD files_complete boolean;
CREATE TABLE server_log_files (server_log_id bigint, file_name text, log_text text NOT NULL, PRIMARY KEY (server_log_id, file_name));
CREATE TABLE run_datasets (workflow_run_id bigint PRIMARY KEY, dataset_slug text NOT NULL);

-- +goose Up

CREATE TABLE acknowledgements (
    alert_id        bigint PRIMARY KEY,
    run_id          bigint NOT NULL,
    acknowledged_by text NOT NULL,
    reason          text NOT NULL,
    acknowledged_at timestamptz NOT NULL
);
CREATE INDEX acknowledgements_by_run ON acknowledgements (run_id);
COMMENT ON TABLE acknowledgements IS 'Operators'' answers to alerts. They are input, and outlast the rows of alerts.';

CREATE TABLE findings (
    run_id   bigint NOT NULL,
    curve_id bigint NOT NULL,
    finding  jsonb NOT NULL,
    PRIMARY KEY (run_id, curve_id)
);
CREATE INDEX findings_by_curve ON findings (curve_id);
COMMENT ON TABLE findings IS 'How each published run left each of its curves. It is written with the run''s gate.';

CREATE TABLE outdated_alerts (curve_id bigint NOT NULL);
COMMENT ON TABLE outdated_alerts IS 'Curves whose findings have changed since their alerts were worked out.';

CREATE TABLE alerts (
    id          bigint PRIMARY KEY,
    run_id      bigint NOT NULL,
    curve_id    bigint NOT NULL,
    kind        text NOT NULL,
    task        text NOT NULL,
    config_keys text[] NOT NULL,
    text        text NOT NULL,
    resolution  text,
    resolved_by bigint,
    changed_at  timestamptz
);
CREATE INDEX alerts_by_curve ON alerts (curve_id);
COMMENT ON TABLE alerts IS 'What follows from a curve''s findings, read in the order of publication.';
COMMENT ON COLUMN alerts.id IS 'A hash of run, curve, kind and task, and so the same in every warehouse.';
COMMENT ON COLUMN alerts.changed_at IS 'When this warehouse last resolved or reopened it, if it has.';

CREATE TABLE alert_deliveries (
    alert_id     bigint PRIMARY KEY,
    delivered_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE alert_deliveries IS 'The alerts that the webhook has accepted.';

DELETE FROM gates;

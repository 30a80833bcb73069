ALTER TABLE review_documents ADD COLUMN threshold INTEGER;
ALTER TABLE review_documents ADD COLUMN route VARCHAR;
ALTER TABLE review_documents ADD COLUMN omissions VARCHAR[];
ALTER TABLE correction_rate ADD COLUMN passed INTEGER;
ALTER TABLE correction_rate ADD COLUMN unmeasured INTEGER;

CREATE TABLE thresholds (
    threshold INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    system VARCHAR NOT NULL,
    evaluation INTEGER NOT NULL,
    input_path VARCHAR NOT NULL,
    keys VARCHAR[] NOT NULL,
    max_error DOUBLE NOT NULL,
    sample_every INTEGER NOT NULL,
    document_score DOUBLE,
    value_score DOUBLE,
    scorer JSON NOT NULL,
    chosen_at TIMESTAMP NOT NULL
);

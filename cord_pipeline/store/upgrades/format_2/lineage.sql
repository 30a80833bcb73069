-- `upgrade_flattened_labels` fills these.
ALTER TABLE flattened_gt ADD COLUMN steps VARCHAR[];
ALTER TABLE flattened_gt ADD COLUMN is_number BOOLEAN;
ALTER TABLE flattened_gt ADD COLUMN bare_row INTEGER;
ALTER TABLE flattened_gt ADD COLUMN tags VARCHAR[];

CREATE TABLE current_evaluations (
    version VARCHAR NOT NULL,
    system VARCHAR NOT NULL,
    evaluation INTEGER NOT NULL
);

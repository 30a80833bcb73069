CREATE TABLE audit_marks (
    sequence INTEGER NOT NULL, -- Marks are appended; a value's last one holds.
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    path VARCHAR NOT NULL, -- The predicted value, as in value_breakdown.
    value VARCHAR NOT NULL, -- Its text when it was marked.
    mark VARCHAR, -- What the reviewer found; NULL takes a mark back.
    reviewer VARCHAR NOT NULL, -- Who.
    marked_at TIMESTAMP NOT NULL -- UTC.
);

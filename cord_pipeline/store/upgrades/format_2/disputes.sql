CREATE TABLE disputes (
    version VARCHAR NOT NULL,
    system VARCHAR NOT NULL,
    evaluation INTEGER NOT NULL,
    input_path VARCHAR NOT NULL,
    baseline VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    dispute VARCHAR NOT NULL,
    idx VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    a VARCHAR,
    b VARCHAR,
    weight INTEGER NOT NULL,
    needed BOOLEAN NOT NULL
);

CREATE TABLE rulings (
    sequence INTEGER NOT NULL,
    benchmark VARCHAR NOT NULL,
    idx VARCHAR NOT NULL,
    source_hash VARCHAR,
    dispute VARCHAR NOT NULL,
    question JSON NOT NULL,
    ruling VARCHAR,
    right_value VARCHAR,
    judge VARCHAR NOT NULL,
    model_labelled BOOLEAN NOT NULL,
    ruled_at TIMESTAMP NOT NULL
);

CREATE TABLE trained_on (
    system VARCHAR NOT NULL,
    source_hash VARCHAR NOT NULL,
    found_at TIMESTAMP NOT NULL
);

CREATE TABLE disputes (
    version VARCHAR NOT NULL, -- The version without labels.
    system VARCHAR NOT NULL, -- The candidate.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    baseline VARCHAR NOT NULL, -- SYSTEM@N.
    position INTEGER NOT NULL, -- Its place in the order of judging, from 0.
    dispute VARCHAR NOT NULL, -- Its id, which is the same whichever round gave which value.
    idx VARCHAR NOT NULL, -- The document's id.
    key VARCHAR NOT NULL, -- Of the value, or of the list in which only one round has the row.
    a VARCHAR, -- One round's value or row; NULL where it has none.
    b VARCHAR, -- The other round's.
    weight INTEGER NOT NULL, -- The values at stake.
    needed BOOLEAN NOT NULL -- It is in its document's sample, which a verdict needs judged.
);

CREATE TABLE rulings (
    sequence INTEGER NOT NULL, -- Rulings are appended; a dispute's last one holds.
    benchmark VARCHAR NOT NULL, -- Where it was made. With a file, it holds in any benchmark.
    idx VARCHAR NOT NULL, -- The document's id.
    source_hash VARCHAR, -- SHA-256 of its file; NULL where there is none.
    dispute VARCHAR NOT NULL, -- The dispute's id.
    question JSON NOT NULL, -- Its key, its sides a and b, and its row.
    ruling VARCHAR, -- a, b, both, neither or skip; NULL takes the judge's last one back.
    right_value VARCHAR, -- With neither, where the judge gave it.
    judge VARCHAR NOT NULL, -- A person's name, or a system's.
    model_labelled BOOLEAN NOT NULL, -- The judge is a system, so no verdict counts it.
    ruled_at TIMESTAMP NOT NULL -- UTC.
);

CREATE TABLE trained_on (
    system VARCHAR NOT NULL, -- A round.
    source_hash VARCHAR NOT NULL, -- SHA-256 of an unlabelled document that its training set holds.
    found_at TIMESTAMP NOT NULL -- UTC.
);

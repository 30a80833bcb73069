CREATE TABLE thresholds (
    threshold INTEGER NOT NULL, -- Its number, from 1. A row never changes.
    version VARCHAR NOT NULL, -- The benchmark version that it was chosen on.
    system VARCHAR NOT NULL, -- The system whose answers may pass.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    keys VARCHAR[] NOT NULL, -- The keys that it promises for; empty for all of the version's.
    max_error DOUBLE NOT NULL, -- The promised error of what passes.
    sample_every INTEGER NOT NULL, -- One in this many passing documents is still reviewed.
    document_score DOUBLE, -- The lowest that passes; NULL where no document may.
    value_score DOUBLE, -- The same, for a value.
    scorer JSON NOT NULL, -- The fits, second readers and rules that give those scores.
    chosen_at TIMESTAMP NOT NULL -- UTC.
);

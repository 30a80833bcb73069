CREATE TABLE withdrawals (
    sequence INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    system VARCHAR,
    evaluation INTEGER,
    why VARCHAR,
    decided_at TIMESTAMP NOT NULL
);

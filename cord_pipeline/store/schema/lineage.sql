CREATE TABLE current_evaluations (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL -- The one that raw_predictions last gave; later assets work on it.
);

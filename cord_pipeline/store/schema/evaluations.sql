CREATE TABLE evaluations (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    sequence INTEGER NOT NULL, -- The order in which all evaluations began.
    input_paths VARCHAR[] NOT NULL, -- The input paths that it ran.
    kind VARCHAR NOT NULL, -- The kind of system, or "saved".
    settings_hash VARCHAR NOT NULL, -- Of the system's settings, or of the saved answers.
    started_at TIMESTAMP NOT NULL, -- UTC.
    answered_at TIMESTAMP, -- When every document had a row; NULL until then.
    complete BOOLEAN NOT NULL, -- Answered and scored.
    origin VARCHAR, -- The path of saved outputs; relative where it is inside the home.
    encoding VARCHAR, -- Of those outputs, where the user named it.
    parent VARCHAR, -- The checkpoint that this one was trained from.
    hardware VARCHAR, -- The machine or instance type.
    prices JSON NOT NULL, -- The user's prices for an hour and for a million tokens.
    concurrency INTEGER, -- Documents in flight at once.
    run_seconds DOUBLE, -- Wall time in the runner, summed over resumes.
    run_documents INTEGER NOT NULL, -- Answers that arrived in that time.
    carried_over INTEGER NOT NULL, -- Answers taken from an earlier version.
    reading_options JSON, -- How saved outputs were read: answer_key, id_key, map, ignore_unknown.
    PRIMARY KEY (version, system, evaluation)
);

CREATE TABLE attempts (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    attempt INTEGER NOT NULL, -- The order of arrival within the evaluation.
    status VARCHAR NOT NULL, -- answered, empty, failed or missing.
    sec DOUBLE, -- The time that the document took.
    err VARCHAR, -- Why it failed.
    input_tokens BIGINT, -- As the service counted them.
    output_tokens BIGINT, -- As the service counted them.
    carried_from VARCHAR, -- VERSION/SYSTEM@N, where the answer was carried over.
    answer JSON NOT NULL, -- The whole answer, as a line of a predictions file.
    err_kind VARCHAR, -- timeout, no source file, unreadable answer, cut off, refused or error.
    cached_tokens BIGINT -- Those of the input tokens that came from the service's cache.
);

CREATE VIEW raw_predictions AS
SELECT * FROM attempts
QUALIFY attempt = max(attempt) OVER (PARTITION BY version, system, evaluation, input_path, idx);

CREATE TABLE withdrawals (
    sequence INTEGER NOT NULL, -- Decisions are appended; the last one holds.
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR, -- The system under test; NULL where the whole version is withdrawn.
    evaluation INTEGER, -- The number in SYSTEM@N; NULL where the whole version is withdrawn.
    why VARCHAR, -- The reason; NULL takes a withdrawal back.
    decided_at TIMESTAMP NOT NULL -- UTC.
);

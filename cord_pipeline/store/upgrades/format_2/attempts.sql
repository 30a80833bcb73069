DROP VIEW raw_predictions;

ALTER TABLE attempts ADD COLUMN err_kind VARCHAR;
ALTER TABLE attempts ADD COLUMN cached_tokens BIGINT;

-- Format 1 kept only an error's text. These are the sentences that it wrote itself, from their
-- start, so that a service's message is never taken for one of them.
UPDATE attempts SET err_kind = CASE
    WHEN regexp_full_match(err, 'Timed out after \S+ s\.( \(\d+ attempts\))?') THEN 'timeout'
    WHEN starts_with(err, 'The benchmark has no file for this document.') THEN 'no source file'
    WHEN starts_with(err, 'The answer was cut off by the token limit.') THEN 'cut off'
    WHEN starts_with(err, 'The model refused: ') THEN 'refused'
    WHEN err = 'The service''s content filter refused the answer.' THEN 'refused'
    WHEN regexp_matches(
        err,
        '^(the answer(''s JSON| holds no JSON| is cut off| is over the limit)'
        || '|the JSON is not valid at '
        || '|The answer is longer than|The reply (is not text|has no '')'
        || '|The command printed text that is not)'
    ) THEN 'unreadable answer'
    ELSE 'error'
END
WHERE err IS NOT NULL;

CREATE VIEW raw_predictions AS
SELECT * FROM attempts
QUALIFY attempt = max(attempt) OVER (PARTITION BY version, system, evaluation, input_path, idx);

CREATE TABLE doc_scores (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    protocol VARCHAR NOT NULL, -- The scoring rule and its number.
    signature VARCHAR NOT NULL, -- Scores with different signatures are never compared.
    score DOUBLE, -- The protocol's main figure for this document; NULL where undefined.
    recall DOUBLE, -- hit / gt_n.
    precision DOUBLE, -- supported / our_n.
    f1 DOUBLE, -- Their harmonic mean.
    gt_n INTEGER, -- Label values.
    our_n INTEGER, -- Predicted values.
    hit INTEGER, -- Label values recovered.
    supported INTEGER, -- Predicted values found in the labels.
    partial INTEGER, -- Of hit, the matches that are not equalities.
    edits INTEGER, -- Corrections needed once rows are aligned.
    numerator DOUBLE NOT NULL, -- Any set of documents scores sum(numerator) / sum(denominator).
    denominator DOUBLE NOT NULL -- 0 where the document's score is undefined.
);

CREATE TABLE judgements (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    protocol VARCHAR NOT NULL, -- The scoring rule and its number.
    position INTEGER NOT NULL, -- The order in which they were made.
    side VARCHAR NOT NULL, -- label or prediction.
    path VARCHAR NOT NULL, -- Unique in its document and side: menu[0].nm.
    key VARCHAR NOT NULL, -- The path without indexes; empty for cells and text blocks.
    value VARCHAR NOT NULL, -- The value's text.
    matched BOOLEAN NOT NULL, -- What the protocol decided.
    other_path VARCHAR, -- The value of the other side that it was judged against.
    other_value VARCHAR, -- That value's text.
    cause VARCHAR -- Why it is unmatched, under the protocols that say.
);

CREATE VIEW key_scores AS
SELECT
    *,
    hit / nullif(gt_n, 0) AS recall,
    supported / nullif(our_n, 0) AS precision
FROM (
    SELECT
        version, system, evaluation, input_path, protocol, key,
        count(*) FILTER (side = 'label') AS gt_n,
        count(*) FILTER (side = 'prediction') AS our_n,
        count(*) FILTER (side = 'label' AND matched) AS hit,
        count(*) FILTER (side = 'prediction' AND matched) AS supported
    FROM judgements
    WHERE key <> ''
    GROUP BY version, system, evaluation, input_path, protocol, key
);

CREATE TABLE value_breakdown (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    position INTEGER NOT NULL, -- The order of documents, then of their values.
    path VARCHAR NOT NULL, -- Unique in its document: menu[0].nm, cells[3].
    value VARCHAR NOT NULL, -- The predicted text.
    source VARCHAR NOT NULL, -- field, cell or text_block.
    category VARCHAR NOT NULL, -- match, or one of the seven reasons for a lost point.
    nearest_gt VARCHAR, -- The most similar label value.
    rules INTEGER -- The number of the rule that gave the category; NULL for 1, in format 1.
);

CREATE TABLE summary (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The system under test.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    position INTEGER NOT NULL, -- The order in reports.
    protocol VARCHAR NOT NULL, -- The scoring rule and its number.
    figure VARCHAR NOT NULL, -- Such as f1_macro or recall_pooled.
    value DOUBLE, -- NULL where undefined.
    low DOUBLE, -- The 95% interval, on main figures.
    high DOUBLE, -- The 95% interval, on main figures.
    main BOOLEAN NOT NULL, -- The figure that verdicts under this protocol are about.
    headline BOOLEAN NOT NULL, -- The main figure of the version's headline protocol.
    signature VARCHAR NOT NULL, -- Scores with different signatures are never compared.
    partial_matches INTEGER, -- Matches that are not equalities, under containment.
    documents INTEGER NOT NULL, -- The denominator: failed, empty and missing ones included.
    statuses JSON NOT NULL, -- How many were answered, empty, failed and missing.
    repairs JSON NOT NULL, -- What the reader mended in the answers, and how often.
    warnings VARCHAR[] NOT NULL, -- What a reader of the scores should know.
    ignored_keys JSON -- Predicted values outside the schema, counted by key.
);

CREATE TABLE comparison (
    version VARCHAR NOT NULL, -- The benchmark version.
    system VARCHAR NOT NULL, -- The candidate.
    evaluation INTEGER NOT NULL, -- The number in SYSTEM@N.
    input_path VARCHAR NOT NULL, -- The input path.
    relation VARCHAR NOT NULL, -- What the baseline is: previous evaluation, parent or last round.
    baseline VARCHAR NOT NULL, -- SYSTEM@N.
    signature VARCHAR NOT NULL, -- Of both scores.
    verdict VARCHAR NOT NULL, -- better, worse or no clear change.
    change DOUBLE, -- Candidate less baseline, on the scale of 0 to 1.
    p DOUBLE, -- Of the paired permutation test.
    gate_passed BOOLEAN NOT NULL, -- False where the gate failed or is undecided.
    report JSON NOT NULL, -- As `compare --json` prints it.
    gate_outcome VARCHAR -- passed, undecided or failed; NULL in rows that format 1 stored.
);

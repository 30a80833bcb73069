CREATE TABLE review_documents (
    document INTEGER NOT NULL, -- Its number in the queue.
    system VARCHAR NOT NULL, -- The system that answered, or "(none)".
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    file_name VARCHAR NOT NULL, -- Its file, as it was named.
    source_hash VARCHAR NOT NULL, -- SHA-256 of that file.
    stored_as VARCHAR NOT NULL, -- The copy, below the home's review folder.
    pages INTEGER NOT NULL, -- The pages of that file.
    slices JSON NOT NULL, -- Its attributes, such as issuer.
    status VARCHAR NOT NULL, -- answered, empty, failed or missing.
    answer JSON NOT NULL, -- The whole answer, as a line of a predictions file.
    rule_set VARCHAR NOT NULL, -- The shipped rule set that its keys suggest, or "none".
    score DOUBLE NOT NULL, -- Its lowest field score when it was queued; 0 with no field.
    badge VARCHAR NOT NULL, -- The badge of that score.
    reason VARCHAR, -- What lowered that score.
    fields INTEGER NOT NULL, -- Predicted fields.
    errors INTEGER NOT NULL, -- Fields under the error badge, missing required ones included.
    warnings INTEGER NOT NULL, -- Fields under the warning badge.
    queued_at TIMESTAMP NOT NULL, -- UTC.
    state VARCHAR NOT NULL, -- new, started, finished, or passed without a person.
    reviewer VARCHAR, -- Who changed it last.
    changed_at TIMESTAMP, -- UTC; for a finished document, when it was finished.
    schema VARCHAR, -- The JSON Schema that it is labelled by; NULL for a production document.
    second_system VARCHAR, -- The system whose answer is shown where it differs.
    second_answer JSON, -- That answer, like the first.
    disputes JSON, -- The fields in which the two differ, each with the second's value.
    threshold INTEGER, -- The threshold that it was queued under.
    route VARCHAR, -- What that decided: passed, sample (passed, but is reviewed) or review.
    omissions VARCHAR[] -- Values that a second reader has or a rule requires, and it lacks.
);

CREATE TABLE review_fields (
    document INTEGER NOT NULL, -- As in review_documents.
    field INTEGER NOT NULL, -- The predicted value's place in its answer, from 0.
    path VARCHAR NOT NULL, -- Unique in its document: menu[0].nm.
    key VARCHAR NOT NULL, -- The path without indexes: menu.nm.
    value VARCHAR NOT NULL, -- The predicted text; never changed.
    basis VARCHAR NOT NULL, -- What the score starts from: words, key, system, none, or a fit.
    base DOUBLE NOT NULL, -- The score before penalties.
    base_reason VARCHAR, -- Which word, or which past accuracy.
    score DOUBLE NOT NULL, -- The field's score when it was queued.
    badge VARCHAR NOT NULL -- ok, warning or error, when it was queued.
);

CREATE TABLE corrections (
    document INTEGER NOT NULL, -- As in review_documents.
    revision INTEGER NOT NULL, -- One step of a reviewer, from 1. Rows are only ever appended.
    position INTEGER NOT NULL, -- The order within that step.
    action VARCHAR NOT NULL, -- accept, edit, delete, add, finish, reopen or undo.
    field INTEGER, -- As in review_fields; added fields continue the numbers.
    value VARCHAR, -- The text that was typed, or accepted.
    place JSON, -- For an added field: its id, name and parents, and the field that it follows.
    reviewer VARCHAR NOT NULL, -- Who.
    made_at TIMESTAMP NOT NULL, -- UTC.
    change_id VARCHAR, -- As in change_receipts; NULL for a step stored in format 1.
    undoes INTEGER -- The revision that an undo takes back; in format 1, the last that stood.
);

CREATE TABLE change_receipts (
    change_id VARCHAR NOT NULL, -- Made by the browser. A repeated request gets this same receipt.
    outcome VARCHAR NOT NULL, -- saved, conflict or refused.
    message VARCHAR, -- Why it was not saved.
    differences JSON NOT NULL, -- For a conflict: what each place held instead, and by whom.
    received_at TIMESTAMP NOT NULL -- UTC.
);

CREATE TABLE review_outcomes (
    document INTEGER NOT NULL, -- A finished document, as in review_documents.
    field INTEGER NOT NULL, -- As in corrections.
    key VARCHAR NOT NULL, -- The field's dotted key.
    outcome VARCHAR NOT NULL, -- kept, edited, deleted or added.
    value VARCHAR -- The final text; NULL where it was deleted.
);

CREATE TABLE correction_rate (
    system VARCHAR NOT NULL, -- The system that answered.
    dimension VARCHAR NOT NULL, -- system, key, slice, week or badge.
    name VARCHAR NOT NULL, -- Such as menu.nm, shop=A, 2026-W07 or warning.
    documents INTEGER NOT NULL, -- Finished documents that count here.
    predicted INTEGER NOT NULL, -- Predicted fields.
    edited INTEGER NOT NULL, -- Predicted fields whose text was changed.
    deleted INTEGER NOT NULL, -- Predicted fields that were removed.
    added INTEGER NOT NULL, -- Fields that the system did not predict.
    rate DOUBLE, -- (edited + deleted + added) / (predicted + added); NULL with no field.
    passed INTEGER, -- Those of the documents that passed a threshold; their sample stands for them.
    unmeasured INTEGER -- Passed documents that are left out, as none of their sample is finished.
);

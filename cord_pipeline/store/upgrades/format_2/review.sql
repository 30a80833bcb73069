ALTER TABLE review_documents ADD COLUMN schema VARCHAR;
ALTER TABLE review_documents ADD COLUMN second_system VARCHAR;
ALTER TABLE review_documents ADD COLUMN second_answer JSON;
ALTER TABLE review_documents ADD COLUMN disputes JSON;
ALTER TABLE corrections ADD COLUMN change_id VARCHAR;
ALTER TABLE corrections ADD COLUMN undoes INTEGER;

CREATE TABLE change_receipts (
    change_id VARCHAR NOT NULL,
    outcome VARCHAR NOT NULL,
    message VARCHAR,
    differences JSON NOT NULL,
    received_at TIMESTAMP NOT NULL
);

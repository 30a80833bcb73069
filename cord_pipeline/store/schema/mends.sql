CREATE TABLE label_mends (
    sequence INTEGER NOT NULL, -- Decisions are appended; a label's last one holds.
    version VARCHAR NOT NULL, -- The frozen version that holds the label.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    path VARCHAR NOT NULL, -- The label's place in its document: menu[0].nm.
    label VARCHAR NOT NULL, -- Its frozen text; empty where the mend adds it.
    decision VARCHAR, -- accepted or rejected; NULL takes a decision back.
    mended VARCHAR, -- The text for the next version, where accepted; empty removes the label.
    reviewer VARCHAR NOT NULL, -- Who.
    decided_at TIMESTAMP NOT NULL -- UTC.
);

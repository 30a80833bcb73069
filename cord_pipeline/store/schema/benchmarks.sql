-- One column a line: `store.tables` reads the names, types and comments from here.

CREATE TABLE home_format (
    format INTEGER NOT NULL -- The format version of this home.
);

CREATE TABLE versions (
    version VARCHAR PRIMARY KEY, -- NAME-vN.
    benchmark VARCHAR NOT NULL, -- NAME.
    number INTEGER NOT NULL, -- N.
    fingerprint VARCHAR NOT NULL, -- SHA-256 over the parts.
    fingerprint_parts JSON NOT NULL, -- Labels, sources, attributes and each part of the config.
    scoring JSON NOT NULL, -- The published part of the evaluation config.
    run JSON NOT NULL, -- The private part of the evaluation config.
    source VARCHAR NOT NULL, -- The data set or file that the documents came from.
    revision VARCHAR, -- The source's revision.
    licence VARCHAR, -- The source's licence.
    selection JSON NOT NULL, -- The steps that made the sample, mends included.
    input_paths VARCHAR[] NOT NULL, -- The input paths that have labels.
    frozen_at TIMESTAMP NOT NULL, -- UTC.
    credit VARCHAR -- The data set whose credit and limits go with it: cord.
);

CREATE TABLE documents (
    version VARCHAR NOT NULL, -- The benchmark version.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    position INTEGER NOT NULL, -- Its place in the version, from 0.
    labels JSON NOT NULL, -- Its ground truth.
    from_table BOOLEAN NOT NULL, -- Its keys were column headers, so answers may use another case.
    tags VARCHAR[], -- Its word tags, if labelled.
    slices JSON NOT NULL, -- Its attributes, such as issuer.
    note VARCHAR NOT NULL, -- Such as "blurred".
    split VARCHAR NOT NULL, -- The source's split.
    file_name VARCHAR, -- Its file, as the labels named it.
    source_hash VARCHAR, -- SHA-256 of that file; NULL where there was none.
    stored_as VARCHAR, -- The frozen copy, below the home's documents folder.
    labels_hash VARCHAR NOT NULL, -- SHA-256 of the key, labels and tags.
    attributes_hash VARCHAR NOT NULL, -- SHA-256 of the slices, note and split.
    tree_types JSON, -- Which labels are typed numbers, and the rows of a bare array.
    started_from VARCHAR[] -- The systems whose answers were corrected into its labels.
);

CREATE TABLE sample_list (
    version VARCHAR NOT NULL, -- The benchmark version.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    position INTEGER NOT NULL, -- Its place in the version, from 0.
    split VARCHAR NOT NULL, -- The source's split.
    note VARCHAR NOT NULL, -- Such as "blurred".
    slices JSON NOT NULL, -- Its attributes, such as issuer.
    source_hash VARCHAR -- SHA-256 of its file; NULL where there is none.
);

CREATE TABLE flattened_gt (
    version VARCHAR NOT NULL, -- The benchmark version.
    input_path VARCHAR NOT NULL, -- The input path.
    idx VARCHAR NOT NULL, -- The document's id.
    position INTEGER NOT NULL, -- The value's place in its document, from 0.
    path VARCHAR NOT NULL, -- Unique in its document: menu[0].nm.
    key VARCHAR NOT NULL, -- The path without indexes: menu.nm.
    line_item VARCHAR, -- Such as menu[0]; NULL for a top-level text.
    value VARCHAR NOT NULL, -- The label's text.
    steps VARCHAR[], -- The names and indexes that lead to it: menu, 0, nm, 0.
    is_number BOOLEAN, -- It was a number in its file, so its point is a decimal point.
    bare_row INTEGER, -- Where the labels are a list under no key, the object that it came from.
    tags VARCHAR[] -- A document's word tags, in one row whose path, key and value are empty.
);

-- `store.provenance_upgrade` then turns each sentence into the steps that it describes.
ALTER TABLE versions ALTER selection TYPE JSON
    USING json_array(json_object('kind', 'stated', 'text', selection));
ALTER TABLE versions ADD COLUMN credit VARCHAR;

ALTER TABLE documents ADD COLUMN tree_types JSON;
ALTER TABLE summary ADD COLUMN ignored_keys JSON;
ALTER TABLE value_breakdown ADD COLUMN rules INTEGER;

ALTER TABLE comparison ADD COLUMN gate_outcome VARCHAR;

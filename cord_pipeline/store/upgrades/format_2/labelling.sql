ALTER TABLE documents ADD COLUMN started_from VARCHAR[];

ALTER TABLE evaluations ADD COLUMN reading_options JSON;

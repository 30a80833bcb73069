"""The steps of the lineage as plain functions, which the assets call."""

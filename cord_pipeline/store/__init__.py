"""The home and its DuckDB file. No other package imports duckdb."""

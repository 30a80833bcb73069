"""Tables: CSV, Excel, Parquet and data frames."""

"""Tables: CSV, workbooks, JSON, Parquet and data frames."""

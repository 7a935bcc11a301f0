"""The only reader of tables: lexicons, results and data."""

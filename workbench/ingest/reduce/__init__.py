"""Reduces raw logs, on one machine or a Spark cluster, to the Parquet that `import` takes."""

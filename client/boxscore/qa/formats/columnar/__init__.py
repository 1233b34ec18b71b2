"""Reads Parquet, JSON Lines and data frames, by flattening them for the CSV reader."""

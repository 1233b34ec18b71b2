"""The jobs that users call. Each reads its sets, aligns them, scores them and reports."""

"""Box geometry, written once, as plain functions of symbols. Each worker compiles their traces."""

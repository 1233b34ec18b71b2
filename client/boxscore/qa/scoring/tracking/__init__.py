"""Scores the track ids of a candidate against the reference's: HOTA, IDF1 and MOTA."""

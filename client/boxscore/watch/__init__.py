"""`boxscore watch`: polls a labeling tool, scores its new work, and writes the verdicts back."""

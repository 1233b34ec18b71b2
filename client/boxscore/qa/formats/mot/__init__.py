"""MOTChallenge text: a file for each video, and a row for each box of each frame."""

"""CSV with a box in each row: columns by name, Open Images, and RetinaNet's with no header."""

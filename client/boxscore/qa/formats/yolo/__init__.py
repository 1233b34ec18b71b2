"""YOLO labels: a text file for each image, and a row of fractions for each shape."""

"""COCO JSON: data sets, and the results lists that models write."""

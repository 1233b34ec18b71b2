"""From the boxes of several annotators to the objects that they mean."""

"""Groups several annotators' boxes into objects, and finds one box and one class for each."""

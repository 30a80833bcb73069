"""A verdict without labels, from rulings on the places where two rounds disagree."""

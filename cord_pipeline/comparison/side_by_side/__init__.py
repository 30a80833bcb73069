"""Two rounds' answers beside the labels, document by document."""

"""Labels from nothing: the form that a schema makes, two systems' answers, and the version."""

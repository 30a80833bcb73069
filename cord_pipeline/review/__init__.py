"""Field scores, validation rules, corrections and the audit."""

"""Field scores, validation rules, corrections and the web app."""

"""Documents, values, predictions and signatures. Nothing here does I/O."""

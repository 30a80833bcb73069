"""normalized/2: what a reviewer would have to correct."""

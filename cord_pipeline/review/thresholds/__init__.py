"""Fitted field scores, and what may skip review by them."""

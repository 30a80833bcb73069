"""The static benchmark page."""

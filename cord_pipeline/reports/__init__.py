"""The disclosure folder, its verification, the site and terminal tables."""

"""A system's answers as they lie, and how they meet their documents."""

"""The review queue: adding documents to it, and correcting them."""

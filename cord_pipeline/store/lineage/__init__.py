"""The tables that one asset hands to the next, read back as documents and answers."""

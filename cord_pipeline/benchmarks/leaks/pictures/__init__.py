"""Whether two pictures show one page: landmarks nominate and align them, and their ink decides."""

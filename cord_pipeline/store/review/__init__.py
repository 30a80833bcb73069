"""What people did: corrections, audit marks and mends."""

"""Where the points went: the cause of each lost value, and the category of each unsupported one."""

"""Assets, checks, partitions and schedules. No other package imports dagster."""

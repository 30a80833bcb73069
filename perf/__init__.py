"""Speed and memory, each measured beside a peer. Run a module with `python -m perf.NAME`."""

"""The scoring rules. A released rule never changes; `registry` lists them all."""

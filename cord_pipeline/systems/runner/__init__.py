"""Runs a system over documents, here or on a cluster."""

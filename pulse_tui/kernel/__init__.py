"""Wiring and task lifetime, and nothing else."""

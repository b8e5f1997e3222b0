"""A news digest: topics in YAML files, and six steps from their sources to the person."""

from .tools import following, making, pack, reading

__all__ = ["following", "making", "pack", "reading"]

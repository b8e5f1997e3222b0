"""A news digest: topics in YAML files, and six steps from their sources to the person."""

from .tools import following, importing, making, pack, reading

__all__ = ["following", "importing", "making", "pack", "reading"]

"""Confining a program, ending it, and taking back what it wrote."""

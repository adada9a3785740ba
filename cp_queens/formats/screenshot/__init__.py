"""Reads a puzzle of regions from a picture of it. Start at `reader.py`, which calls the rest."""

"""Reads problems as other people type them, and as their programs save them."""

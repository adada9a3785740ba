"""Compiling with Numba, and keeping the result. Start reading at compiling.py."""

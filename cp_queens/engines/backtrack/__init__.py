"""The native backtracker. Start reading at kernel.py."""

"""The CP-SAT engines. Start reading at model.py."""

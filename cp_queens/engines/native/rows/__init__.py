"""The backtracker for models with a column variable in each row. Start reading at kernel.py."""

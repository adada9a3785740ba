"""The backtracker for models with a Boolean on each square. Start reading at kernel.py.

Here a "square" is a literal of the model, so with several groups it is a square and a group, and a
"queen" is any piece.
"""

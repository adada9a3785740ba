"""The algorithms of the textbooks, in plain Python and written to be read.

Read backtracking.py, csp.py and local_search.py, in that order. Each has a file beside it, ending
in _engine.py, that hands its boards and steps to the rest of the package.
"""

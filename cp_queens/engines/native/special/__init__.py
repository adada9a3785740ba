"""Searches that each serve one shape of problem, far faster than the general kernels would.

The `backtrack` engine uses one where its `applies(model)` is true. A reader can skip this folder.
"""

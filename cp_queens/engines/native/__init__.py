"""The searches that Numba compiles: the `backtrack` and `local` engines, samples and estimates.

`rows/` and `squares/` each hold a complete solver, one for each kind of variable. Start there.
"""

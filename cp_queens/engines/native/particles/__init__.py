"""Sequential Monte Carlo: many partial boards that grow side by side, for estimates and samples.

kernel.py takes one step for all of them, tables.py makes what it reads, and tree.py drives it.
"""

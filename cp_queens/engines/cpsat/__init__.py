"""The engines that use OR-Tools' CP-SAT.

Read model.py, then encoding.py and expressions.py, which add a problem's other constraints. The
rest is about running the solver: engine.py lists boards, and optimizer.py finds the best.
"""

"""Models for other solvers, and the folder of a proof."""

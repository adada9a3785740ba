"""Ways to turn a problem into a stream of boards."""

"""Running engines: listings, counts, optima, samples and comparisons, on threads that can stop."""

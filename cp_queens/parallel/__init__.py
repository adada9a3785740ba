"""Running the pieces of a split search: threads, Dask and the checkpoint."""

"""What every layer leans on: errors, notes, progress, threads, Dask, Numba and the disk."""

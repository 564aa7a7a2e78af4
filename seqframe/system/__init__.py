"""What the machine allows: its memory, its cores, forks, and the cache of compiled kernels."""

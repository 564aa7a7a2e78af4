"""What the machine allows: its memory, its cores, forks, and compiling and caching kernels."""

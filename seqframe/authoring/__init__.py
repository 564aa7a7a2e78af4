"""Base classes for parts written in plain Python, one readable pattern at a time.

Like a hook, each plain method takes only the arguments that it needs, by name. To work on whole
batches in NumPy, define the hook itself in place of the plain method.
"""

"""The search loop, a run and its parts, and the plan that keeps every composition exact."""

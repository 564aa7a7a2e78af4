"""Things to look at: a report, a notebook view and plots."""

"""Things to look at: a report and its `page`, plots, and tables as `text`."""

"""Tables for people at a terminal, for the questions whose frames do not read well as they are."""

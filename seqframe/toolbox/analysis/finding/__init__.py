"""Find given patterns in data: `count`, `matrix`, `match`, and what all questions share."""

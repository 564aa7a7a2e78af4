"""From the cells of a time column to exact ticks. `parsing` chooses among the other modules."""

"""``inspect``: what a table holds, and how real its new rows look."""

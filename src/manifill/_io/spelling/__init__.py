"""Cells of text to values and back, in each column's own spelling."""

"""The one driver for a table in parts."""

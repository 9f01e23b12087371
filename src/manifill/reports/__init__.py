"""Plots and HTML pages, from plain data."""

from manifill.reports.pages import (
    comparison_page,
    comparison_summary,
    inspection_page,
    inspection_summary,
)

__all__ = ["comparison_page", "comparison_summary", "inspection_page", "inspection_summary"]

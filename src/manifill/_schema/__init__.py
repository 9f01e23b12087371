"""What each column is, and columns to a standardised matrix and back."""

from manifill._schema.categories import Categories
from manifill._schema.roles import Overrides, Role, Schema, infer_schema

__all__ = ["Categories", "Overrides", "Role", "Schema", "infer_schema"]

"""`Real`: expressions whose digits and comparisons are certain."""

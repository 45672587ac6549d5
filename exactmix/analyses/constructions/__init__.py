"""New chains from old ones."""

"""Reading and writing chains."""

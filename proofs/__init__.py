"""The catalogue: claims about mixing times, each checked exactly."""

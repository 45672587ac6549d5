"""Cover times and their bounds."""

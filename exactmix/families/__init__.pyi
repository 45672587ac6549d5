# The public names. Type checkers read this file, and so does the lazy loader.


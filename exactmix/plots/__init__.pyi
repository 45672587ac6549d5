# The public names. Type checkers read this file, and so does the lazy loader.
from .curves import cutoff as cutoff, distance as distance
from .diagrams import diagram as diagram
from .spectra import spectrum as spectrum

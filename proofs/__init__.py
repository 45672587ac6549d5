"""The catalogue of statements about Markov chains and mixing times.

Each module is a topic. `em.catalogue()` finds them all, so there is no list to keep.
"""

from .sources import INTRODUCTION, NOT_CHECKABLE, cite

__all__ = ["INTRODUCTION", "NOT_CHECKABLE", "cite"]

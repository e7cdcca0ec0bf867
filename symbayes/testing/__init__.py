"""Testing floating-point code against an exact formula or law."""

from symbayes.testing.comparison import Comparison, assert_matches, compare

__all__ = ["Comparison", "assert_matches", "compare"]

"""The one matcher: where given patterns occur, exactly, under any timing."""

from seqframe.matching.matcher import Matcher, flat, locate

__all__ = ["Matcher", "flat", "locate"]

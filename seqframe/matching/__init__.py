"""The one matcher: where given patterns occur, exactly, under any timing."""

from seqframe.matching.matcher import Matcher, locate

__all__ = ["Matcher", "locate"]

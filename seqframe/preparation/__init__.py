"""From the table that an analyst has to the event log that is worth mining."""

from seqframe.preparation.discretiser import Discretiser
from seqframe.preparation.steps import prepare

__all__ = ["Discretiser", "prepare"]

"""From the table that an analyst has to the event log that is worth mining."""

from seqframe.toolbox.preparation.discretiser import Discretiser
from seqframe.toolbox.preparation.steps import prepare

__all__ = ["Discretiser", "prepare"]

from . import measures as measures
from . import oracle as oracle
from .checking import ConformanceError as ConformanceError
from .checking import ConformanceWarning as ConformanceWarning
from .checking import Report as Report
from .checking import check as check
from .made_up import database_of as database_of
from .probe import Probe as Probe

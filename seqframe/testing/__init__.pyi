from . import oracle as oracle
from .checking import ConformanceError as ConformanceError
from .checking import ConformanceWarning as ConformanceWarning
from .checking import Report as Report
from .checking import check as check

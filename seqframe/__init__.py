"""Sequential pattern mining, composed from plugins. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqframe.errors import InputError, Interrupted, OptionError, PluginError, SeqframeError, Stopped
from seqframe.database import Database
import pluggy
hookimpl = pluggy.HookimplMarker("seqframe")

"""What the tests of the analyses and their views share."""

import attrs
import numpy as np
from click.testing import CliRunner
from hypothesis import strategies as st
from support import ROOT, databases

from seqframe import Database, Patterns
from seqframe.cli import main

SHOP = ROOT / "examples" / "shop.csv"


def tied(timelines):
    """The same events at a third of their times, so that many share one."""
    timelines = [[(time // 3, items) for time, items in line] for line in timelines]
    return timelines, Database.from_timelines(timelines, ties="order")


def plain(timelines):
    return timelines, Database.from_timelines(timelines)


def logs(**sizes):
    return st.one_of(databases(**sizes).map(plain), databases(**sizes).map(tied))


def measured(name):
    found = Patterns.from_elements(["a", "b", "c"])
    measures = {name: np.array([-np.inf, 10, 9.5])}
    return attrs.evolve(found, counts=np.array([1200.0625, 2, 3]), measures=measures).ranked(name)


def noise(seed, sequences=60, length=6, items="abcdefgh"):
    """Sequences in which order means nothing."""
    return np.random.default_rng(seed).choice(list(items), (sequences, length)).tolist()


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])

"""What the tests of matches, rules and contrasts share."""

from click.testing import CliRunner
from hypothesis import strategies as st
from support import ROOT, databases

from seqframe import Database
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


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])

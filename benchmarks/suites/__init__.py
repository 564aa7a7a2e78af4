"""Each suite is a function that yields rows, with a docstring that is printed above them."""

from benchmarks.suites import (
    analysis,
    chance,
    costs,
    files,
    measuring,
    mining,
    named,
    questions,
    scaling,
    summaries,
)

# In this order, `peers` reuses the long SPMF runs of `command`.
SUITES = {
    suite.__name__: suite
    for suite in (
        mining.floor,
        mining.command,
        mining.peers,
        named.algorithms,
        named.study,
        named.gsp,
        named.spade,
        named.condensed,
        questions.schemes,
        questions.features,
        questions.overheads,
        costs.costs,
        costs.serial,
        measuring.measures,
        analysis.analysis,
        chance.chance,
        summaries.summaries,
        files.io,
        files.startup,
        scaling.scale,
        scaling.cluster,
    )
}
WITH_PEERS = {"command", "peers", "gsp", "spade", "condensed", "summaries", "cluster"}

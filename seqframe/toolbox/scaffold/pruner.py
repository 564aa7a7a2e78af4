import attrs

import seqframe


@attrs.frozen
class Template(seqframe.Pruner):
    """Drop a candidate if too few sequences hold all of its items."""

    def prepare(self, run: seqframe.Run) -> list[set[seqframe.Item]]:
        return [{item for _, items in timeline for item in items} for timeline in run.database]

    def keeps(self, pattern: seqframe.Elements, run: seqframe.Run, state: list[set]) -> bool:
        """False only if no frequent pattern contains this one."""
        items = {item for element in pattern for item in element}
        return sum(items <= held for held in state) >= run.min_sequences

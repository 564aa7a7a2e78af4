"""What each column means, and how its values read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from seqframe.notation import printable
from seqframe.results.numbers import with_commas
from seqframe.toolbox.views.cells import as_text


@attrs.frozen
class Meaning:
    """A sentence that explains a column, and the spelling of its numbers."""

    sentence: str
    spell: Callable[[Any], str] = as_text


def _count(sentence: str) -> Meaning:
    return Meaning(sentence, with_commas)


def _share(sentence: str) -> Meaning:
    return Meaning(sentence, _percent)


def _percent(share: float) -> str:
    """With a second decimal near none and near all."""
    return f"{share:.2%}" if 0 < share < 0.01 or 0.999 < share < 1 else f"{share:.1%}"


def _rounded(sentence: str) -> Meaning:
    return Meaning(sentence, "{:,.2f}".format)


_OF_PATTERNS = {
    "count": _count("How often the pattern occurs. By default, a sequence counts once."),
    "support": _share("The count as a share of the whole data."),
    "elements": Meaning("The number of steps."),
    "items": Meaning("The number of items, over all steps."),
    "gain": Meaning("How much the pattern explains that those above it do not, in bits."),
    "wracc": Meaning("How far the pattern leans to the target group, weighed by its frequency."),
    "chi2": Meaning("How strongly the pattern and the group go together, in either direction."),
    "utility": Meaning("The value of the pattern's best occurrence, summed over the sequences."),
}
_OF_ANALYSES = {
    "count": _OF_PATTERNS["count"],
    # Rules.
    "sequences": _count("The sequences that hold all the steps shown."),
    "prefix_sequences": _count("The sequences that hold the prefix: all steps but the outcome."),
    "confidence": _share("Of the sequences with the prefix, those in which the outcome follows."),
    "lift": _rounded("The confidence over the outcome's share of all sequences. 1 is no link."),
    "ends": _count("The times that the prefix occurs and the outcome follows."),
    "prefix_ends": _count("The times that the prefix occurs."),
    "end_confidence": _share("Of the times that the prefix occurs, how often the outcome follows."),
    "end_lift": _rounded("How much likelier the outcome is after the prefix than after any event."),
    "order_lift": _rounded(
        "How much more often the rule holds than with the order shuffled. Near 1, order plays no "
        "part."
    ),
    "outcomes": _count("The times that the outcome occurs."),
    "recall": _share("Of the times that the outcome occurs, how often the prefix warned of it."),
    "lead_time": Meaning("How long before the outcome the warning comes, as a median."),
    # Contrasts and significance.
    "group": Meaning("The group that is set against all the others."),
    "difference": Meaning(
        "The support in that group minus that in the others, in percentage points.",
        lambda difference: f"{100 * difference:+z.1f}",
    ),
    "ratio": _rounded("The support in that group over that in the others."),
    "expected": _rounded("The mean count when each sequence's events are shuffled."),
    "p_value": Meaning(
        "How often chance alone gives any pattern this strong. 0.05 or less is good evidence.",
        "{:.3g}".format,
    ),
    # Steps.
    "step": Meaning("The number of the last step shown."),
    "share": _share("Of the sequences at the step before, those that get to this one."),
    "median_wait": Meaning("Half get here from the step before within this time."),
    "p90_wait": Meaning("Nine in ten get here from the step before within this time."),
}
_RATIO_TO_EXPECTED = _rounded("The count over the expected count. Near 1, order plays no part.")
_OTHER = Meaning("A further value, which a plugin or the page's author added.")


def meaning_of(name: str, beside: Sequence[str]) -> Meaning:
    """The meaning of a column, which may depend on those `beside` it."""
    if "support" in beside:  # A plugin's measure may have any name.
        return _OF_PATTERNS.get(name, _OTHER)
    if name == "ratio" and "expected" in beside:
        return _RATIO_TO_EXPECTED
    kind, _, label = name.partition("_")
    if kind == "count" and label:
        return _count(f"The count in the group “{printable(label)}”.")
    if kind == "support" and label:
        return _share(f"The count as a share of the group “{printable(label)}”.")
    return _OF_ANALYSES.get(name, _OTHER)


def column_for_script(name: str, values: Sequence[Any], beside: Sequence[str]) -> dict[str, Any]:
    """Each value as text, and its rank to sort by: JSON holds neither infinity nor every int64."""
    meaning = meaning_of(name, beside)
    # NaN is the one value that differs from itself.
    ordered = sorted({value for value in values if value is not None and value == value})
    ranks = {value: rank for rank, value in enumerate(ordered)}
    texts = [
        meaning.spell(value) if isinstance(value, int | float) else as_text(value)
        for value in values
    ]
    return {
        "name": printable(name),
        "meaning": meaning.sentence,
        "texts": texts,
        "ranks": [ranks.get(value) for value in values],
    }

"""Labels that look wrong: they break a sum, or several systems agree against them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from cord_pipeline.model.documents import Document, DocumentKey
from cord_pipeline.model.scores import NORMALIZED
from cord_pipeline.model.tree import Tree, tree_values
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.review.fields import tree_fields
from cord_pipeline.review.rules.checking import check_tree, with_separator
from cord_pipeline.review.rules.settings import Rules, suggest_rule_set, with_rule_set
from cord_pipeline.scoring.defaults import with_key_rules
from cord_pipeline.scoring.protocols.normalized.amounts import read_amount
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.store.database import Database
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.review.audit_views import PlacedDocument, label_readings
from cord_pipeline.store.versions import load_documents

FEWEST_AGREEING = 2

_NUMBER = re.compile(r"\d(?:[\d., ]*\d)?")
_SEPARATORS = ((",", "."), (".", ","), ("", "."), ("", ","), (" ", ","), (" ", "."))


class Suspicion(NamedTuple):
    path: str  # of the label
    reason: str
    suggestion: str | None
    involved: tuple[str, ...] = ()  # the paths of a sum's other labels


Votes = dict[Hashable, dict[str, str]]
"""On one label: by what was read, which is None for the label itself; then by system."""


def suspicions(labels: Tree, rules: Rules, votes: Mapping[str, Votes]) -> Iterator[Suspicion]:
    """What systems read comes before what a sum implies. `votes` is by path."""
    for path, sides in votes.items():
        against = max(
            (side for form, side in sides.items() if form is not None), key=len, default={}
        )
        if len(against) >= FEWEST_AGREEING and len(against) > len(sides.get(None, ())):
            reason = f"{_listed(against)} agree on another value"
            yield Suspicion(path, reason, [*against.values()][-1])
    for broken in _broken_sums(labels, rules):
        # Then the fault is likelier in another label of the sum, in an absent one, or on the page.
        if backing := votes.get(broken.path, {}).get(None):
            reason = f"{broken.reason}. But {_listed(backing)} read it as labelled"
            yield broken._replace(reason=reason, suggestion=None)
        else:
            yield broken


def _listed(systems: Iterable[str]) -> str:
    *others, last = systems
    return f"{', '.join(others)} and {last}" if others else last


def _broken_sums(labels: Tree, configured: Rules) -> Iterator[Suspicion]:
    keys = (value.key for value in tree_values(labels))
    rules = with_separator(with_rule_set(configured, suggest_rule_set(keys)), tree_fields(labels))
    for broken in check_tree(labels, rules):
        if broken.kind == "sum" and broken.fields and broken.expected is not None:
            first_field, *others = broken.fields
            is_alone = first_field.key == broken.key and all(
                other.key != first_field.key for other in others
            )
            suggestion = (
                _written_like(first_field.text or "", broken.expected, rules) if is_alone else None
            )
            involved = tuple(other.path or "" for other in others)
            yield Suspicion(first_field.path or "", broken.message, suggestion, involved)


def _written_like(label: str, amount: Decimal, rules: Rules) -> str | None:
    """The amount with the label's currency and separators, if it reads back as itself."""
    present, number = read_amount(label, rules.decimal_separator), _NUMBER.search(label)
    if present is None or number is None:
        return None
    for (group, point), places in product(_SEPARATORS, range(4)):
        marks = str.maketrans({",": group, ".": point})
        old, new = (
            f"{abs(written):,.{places}f}".translate(marks) for written in (present.value, amount)
        )
        written = label.replace(old, new, 1)
        read_back = read_amount(written, rules.decimal_separator)
        if old == number[0] and read_back and read_back.value == amount:
            return written
    return None


def load_votes(
    db: Database, version: Version, only: PlacedDocument | None = None
) -> dict[DocumentKey, dict[str, Votes]]:
    """What each system has in each label's place, compared as under `normalized`."""
    votes: dict[DocumentKey, dict[str, Votes]] = defaultdict(dict)
    for input_path in [only.input_path] if only else version.input_paths:
        # All the labels are needed only to derive the rules that format 1 did not record.
        documents = (
            [Document(only.id, only.labels)]
            if only and version.scoring.keys
            else load_documents(db, version.name, input_path)
        )
        config = with_key_rules(documents, version.scoring)
        readers = {document.id: ValueReader(config, document) for document in documents}
        for voter in _voters(db, version, input_path):
            document = only.id if only else None
            for read in label_readings(db, voter, input_path, NORMALIZED, document):
                form = None if read.matched else readers[read.id].meaning(read.text, read.key)
                sides = votes[input_path, read.id].setdefault(read.path, {})
                sides.setdefault(form, {})[voter.system] = read.text
    return votes


def _voters(db: Database, version: Version, input_path: str) -> list[Evaluation]:
    """Each system's latest evaluation. The same answers or settings under two names vote once."""
    latest = {
        evaluation.system: evaluation
        for evaluation in list_evaluations(db, version.name)
        if evaluation.usable_on(input_path)
    }
    return list({evaluation.settings_hash: evaluation for evaluation in latest.values()}.values())

"""What the labels decide where the config is silent: each key's rule, and the headline."""

from collections.abc import Sequence
from dataclasses import replace

from cord_pipeline.model.config import UNKNOWN_TYPES, KeyRule, ScoringConfig, ValueKind
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.fingerprints import label_types_hash
from cord_pipeline.model.scores import NORMALIZED, SUPERSEDED, current_protocol
from cord_pipeline.model.tree import BareRows, tree_values, untyped_tree
from cord_pipeline.scoring.protocols.kinds import possible_days, read_amount
from cord_pipeline.scoring.protocols.normalized.inference import infer_rules
from cord_pipeline.scoring.protocols.normalized.keys import absent_texts
from cord_pipeline.scoring.protocols.normalized.reading import ValueReader
from cord_pipeline.scoring.protocols.registry import find_protocol
from cord_pipeline.scoring.protocols.tallies import (
    LabelTallies,
    Tally,
    holds_for_most,
    tally_labels,
)

_CORD_GROUPS = {"menu", "void_menu", "sub_total", "total"}


def complete_config(documents: Sequence[Document], config: ScoringConfig) -> ScoringConfig:
    """Fills in what the labels show. Completing a complete config changes nothing."""
    labels = tally_labels(documents, absent_texts(config))
    inferred = _first_kinds(labels, config)
    # A key that no label has can be asked for, by giving its kind under `keys`.
    declared = {key for key, rule in config.keys.items() if rule.kind or config.only_keys}
    known = declared.union(inferred, *(document.empty_keys for document in documents))
    for option in ("kinds", "critical", "keys"):
        for key in getattr(config, option):
            if key not in known:
                raise InputError(
                    f"The config's scoring.{option} names '{key}', but no label value has that "
                    f"key. {suggest(key, known)}"
                )
    rules = infer_rules(documents, config, labels)
    _check_options(rules)
    for schema in config.document_keys.values():
        _check_options({k: replace(r, kind=r.kind or rules[k].kind) for k, r in schema.items()})
    only_tags = not inferred and any(document.tags for document in documents)
    headline = find_protocol(config.headline or ("entities" if only_tags else NORMALIZED)).id
    return replace(
        config,
        headline=current_protocol(headline),
        kinds={key: config.kinds.get(key, kind) for key, kind in inferred.items()},
        keys=rules,
        label_types=label_types_hash(documents),
    )


def _check_options(rules: dict[str, KeyRule]) -> None:
    for key, rule in rules.items():
        for option, kinds in (("tolerance", ("amount",)), ("similarity", ("text", "code"))):
            if getattr(rule, option) is not None and rule.kind not in kinds:
                raise InputError(
                    f"'{key}' is given a {option}, but its kind is {rule.kind}. "
                    f'Remove the {option}, or add kind = "{kinds[0]}" beside it.'
                )


def with_key_rules(documents: Sequence[Document], frozen: ScoringConfig) -> ScoringConfig:
    """Adds the rules that a config of format 1 lacks, from the labels as that format kept them."""
    if frozen.keys:
        return frozen
    stored = [replace(d, labels=untyped_tree(d.labels), empty_keys=frozenset()) for d in documents]
    rules = infer_rules(stored, inherited_config(frozen, stored))
    # The version's other input paths can have keys that these documents lack.
    keys = {key: KeyRule(kind) for key, kind in frozen.kinds.items()} | rules
    return replace(frozen, keys=keys, label_types=UNKNOWN_TYPES)


def inherited_config(frozen: ScoringConfig, documents: Sequence[Document]) -> ScoringConfig:
    """Returns the config that a version with these documents hands on to the next one.

    Format 1 did not record what the user chose, so that is whatever it would not have inferred.
    """
    if frozen.keys:
        return frozen
    inferred = _first_kinds(tally_labels(documents, frozenset()), frozen)
    groups = {key.partition(".")[0] for key in frozen.kinds}
    was_default = frozen.headline in SUPERSEDED or (
        frozen.headline == "containment/1" and "menu.nm" in frozen.kinds and groups <= _CORD_GROUPS
    )
    return replace(
        frozen,
        headline=None if was_default else frozen.headline,
        kinds={key: kind for key, kind in frozen.kinds.items() if kind != inferred.get(key)},
    )


def scores_alike(frozen: ScoringConfig, fresh: ScoringConfig, labels: Sequence[Document]) -> bool:
    """Tells whether a config of format 1 is what `fresh` is today, for the very same labels."""
    old = with_key_rules(labels, frozen)
    headline = inherited_config(frozen, labels).headline or NORMALIZED
    if frozen.keys or replace(old, headline=headline, label_types=fresh.label_types) != fresh:
        return False
    for document in labels if fresh.label_types else ():
        before, now = ValueReader(old, document), ValueReader(fresh, document)
        if isinstance(document.labels, BareRows) or any(
            before.meaning(str(text), key) != now.meaning(text, key)
            for text, key, *_ in tree_values(document.labels)
        ):
            return False
    return True


def _first_kinds(labels: LabelTallies, config: ScoringConfig) -> dict[str, ValueKind]:
    """Infers each labelled key's kind for normalized/1, exactly as format 1 did."""

    def is_amount(text: str) -> bool:
        return read_amount(text, config.decimal_separator) is not None

    def kind(tally: Tally) -> ValueKind:
        if holds_for_most(tally, possible_days):
            return "date"
        return "amount" if holds_for_most(tally, is_amount) else "text"

    return {key: kind(tally) for key, tally in sorted(labels.written.items())}

"""What speaks for or against each value of an answer, without its labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz

from cord_pipeline.comparison.disputes.finding import align_answers
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.review.fields import tree_fields
from cord_pipeline.review.labelling.form import check_form, fit_to_form, form_rules
from cord_pipeline.review.rules.checking import Violation, check_tree
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.scoring.protocols.alignment import Alignment
from cord_pipeline.scoring.protocols.normalized.reading import fold_text
from cord_pipeline.scoring.schema_rules import schema_of

_OF_ONE_KEY = 0.5  # a smaller signal is regularised more, and few values show these
_SUREST = 0.9999  # keeps the odds of a confidence finite
_DOUBTFUL = 0.9  # a lower confidence is worth telling the reviewer


@dataclass
class ValueSignals:
    path: str
    key: str  # as the labels spell it
    text: str
    row: str
    signals: dict[str, float] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # for the reviewer
    # A benchmark may hold too few such values for the fit to fear them, so they never pass.
    is_suspect: bool = False


class Omission(NamedTuple):
    """A key under which the answer may lack a value."""

    key: str
    reason: str


@dataclass(frozen=True)
class AnswerSignals:
    id: str
    values: list[ValueSignals]  # those that `normalized` judges
    omissions: list[Omission]
    silent_readers: list[str]  # second readers that failed here, or gave no answer


def read_signals(
    answer: Prediction, seconds: Mapping[str, Prediction], config: ScoringConfig, rules: Rules
) -> AnswerSignals:
    """Gather the signals of each value. `seconds` has the second readers' answers, by name."""
    document, tree = Document(answer.id, {}), answer.tree or {}
    judged = (entry.value for entry in align_answers(document, tree, {}, config).labels)
    values = {v.path: ValueSignals(v.path, v.key, v.text, v.row) for v in judged}
    violations = _violations(answer, config, rules)
    omissions = [Omission(v.key, v.message) for v in violations if v.kind == "required"]
    _add_shapes(list(values.values()))
    _add_rules(values, violations)
    _add_confidences(values, answer)
    if answer.words:
        _add_page(values, "", " ".join(word.text for word in answer.words))
    silent = [name for name, second in seconds.items() if second.status in ("failed", "missing")]
    for name, second in seconds.items():
        if name in silent:
            for value in values.values():
                value.signals[f"{name}: silent"] = 1
        elif second.tree or not (texts := [value.text for value in second.values()]):
            alignment = align_answers(document, tree, second.tree or {}, config)
            _add_agreement(values, name, alignment)
            omissions += _omissions(name, alignment)
        else:
            _add_page(values, name, " ".join(texts))
    for value in values.values():
        differs, agrees = (
            any(f"{name}: {stance}" in value.signals for name in seconds)
            for stance in ("differs", "agrees")
        )
        value.is_suspect = "breaks format" in value.signals or (differs and not agrees)
    return AnswerSignals(answer.id, list(values.values()), omissions, silent)


def _violations(answer: Prediction, config: ScoringConfig, rules: Rules) -> list[Violation]:
    schema = schema_of(config, answer.id)
    if schema is None or schema.root.is_array:
        return check_tree(answer.tree or {}, rules)
    in_form = tree_fields(fit_to_form(answer, schema)[0].tree or {})
    return [
        *(broken for broken in check_form(in_form, schema, rules) if broken.kind == "required"),
        *check_tree(answer.tree or {}, form_rules(rules, rules, schema)),
    ]


def _add_shapes(values: Sequence[ValueSignals]) -> None:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for value in values:
        rows[value.row][value.key] += 1
    repeats = Counter(fold_text(value.text) for value in values)
    for value in values:
        row = rows[value.row]
        has_digits, has_letters = (
            any(map(is_a, value.text)) for is_a in (str.isdigit, str.isalpha)
        )
        value.signals |= {
            f"key {value.key}": _OF_ONE_KEY,
            f"key {value.key}, digits {has_digits}, letters {has_letters}": _OF_ONE_KEY,
            f"row of {', '.join(sorted(row))}": _OF_ONE_KEY * bool(value.row),
            "length": math.log1p(len(value.text)) / 2,
            "one of several": row[value.key] > 1,
            "repeated": repeats[fold_text(value.text)] > 1,
        }


def _add_rules(values: Mapping[str, ValueSignals], violations: Sequence[Violation]) -> None:
    for value in values.values():
        value.signals |= {f"document breaks {broken.kind}": 1 for broken in violations}
    for broken in violations:
        for part in broken.fields:
            if part.path and part.path in values:
                values[part.path].signals[f"breaks {broken.kind}"] = 1


def _add_confidences(values: Mapping[str, ValueSignals], answer: Prediction) -> None:
    for path, confidences in answer.confidences.items():
        if path in values and confidences:
            sure = min(max(min(confidences), 1 - _SUREST), _SUREST)
            odds = math.log(sure / (1 - sure))
            values[path].signals |= {"has confidence": 1, "confidence": odds / 2}
            if sure < _DOUBTFUL:
                values[path].doubts.append(f"Read at {min(confidences):.4g}")


def _add_page(values: Mapping[str, ValueSignals], reader: str, text: str) -> None:
    """Look each value up in the page's words: the system's, or those of a reader without keys."""
    page = "".join(filter(str.isalnum, fold_text(text)))
    for value in values.values():
        is_found = "".join(filter(str.isalnum, fold_text(value.text))) in page
        value.signals[f"{reader}: {'on' if is_found else 'not on'} the page"] = 1
        if not is_found:
            value.doubts.append("Not among the page's words")


def _add_agreement(values: Mapping[str, ValueSignals], name: str, alignment: Alignment) -> None:
    texts_by_key: dict[str, set[str]] = defaultdict(set)
    for entry in alignment.predicted:
        texts_by_key[entry.value.key].add(fold_text(entry.value.text))
    texts = set().union(*texts_by_key.values())
    disputed = _share_unmatched([entry.matched for side in alignment[1:] for entry in side])
    for ours, theirs in alignment.pairs:
        row_disputed = _share_unmatched([entry.matched for entry in (*ours, *theirs)])
        rivals = {entry.value.key: entry.value.text for entry in theirs if not entry.matched}
        for entry in (entry for entry in ours if entry.value.path in values):
            value, key = values[entry.value.path], entry.value.key
            text = fold_text(value.text)
            stance = "agrees" if entry.matched else "differs" if key in rivals else "lacks it"
            found = {stance: 1.0, "document disputed": disputed, "row disputed": row_disputed}
            if not entry.matched:
                found |= {
                    "disputes": 1,
                    f"disputes key {key}": _OF_ONE_KEY,
                    "has it in another row": text in texts_by_key[key],
                    "has it under another key": text in texts and text not in texts_by_key[key],
                    "likeness": fuzz.ratio(text, fold_text(rivals.get(key, ""))) / 100,
                }
                said = f"reads “{rivals[key]}”" if key in rivals else "has no such value"
                value.doubts.append(f"{name} {said}")
            value.signals |= {f"{name}: {signal}": size for signal, size in found.items()}


def _share_unmatched(matched: Sequence[bool]) -> float:
    return matched.count(False) / max(len(matched), 1)


def _omissions(name: str, alignment: Alignment) -> Iterator[Omission]:
    """Yield the second reader's values that stand against none of the answer's."""
    for ours, theirs in alignment.pairs:
        contested = Counter(entry.value.key for entry in ours if not entry.matched)
        for value in (entry.value for entry in theirs if not entry.matched):
            contested[value.key] -= 1
            if contested[value.key] < 0:
                yield Omission(value.key, f"{name} also has “{value.text}”")

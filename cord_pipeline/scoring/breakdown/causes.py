"""Why each unmatched value is unmatched. Each costs the same share of 100 − F1."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import date
from decimal import Decimal

from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.scoring.protocols.alignment import AlignedValue, Alignment, Row, content_of
from cord_pipeline.scoring.protocols.normalized.dates import read_date
from cord_pipeline.scoring.protocols.normalized.reading import (
    Reading,
    ValueReader,
    agree,
    fold_text,
)
from cord_pipeline.scoring.substrings import Substrings

CAUSES = {
    "no_answer": "the document failed or is missing",
    "number_format": "the same amount, written another way",
    "date_format": "the same day, written another way",
    "spacing_case_punctuation": "the same letters and digits",
    "wrong_line_item": "the right key and value, in another row",
    "item_or_sub_item": "an item taken for a sub-item, or the reverse",
    "wrong_key": "the right value under another key",
    "merged_or_split": "one value on one side, several on the other",
    "different_number": "another amount or currency under the right key",
    "ambiguous_date": "perhaps the same day; the config needs a day order",
    "different_date": "another day or time under the right key",
    "near_miss": "a text with at least half of its characters right",
    "different_text": "another text under the right key",
    "omitted": "a label value with no counterpart",
    "extra": "a predicted value with no counterpart",
}
KEY_CONFUSIONS = ("item_or_sub_item", "wrong_key")

_TELLING_LENGTH = 3  # a shorter value, such as `1`, turns up in other rows by coincidence
_PIECES_COVER = 0.8
_MOST_PIECES_SOUGHT = 10**8  # comparisons; past that, such values get a vaguer cause


def find_causes(
    alignment: Alignment, prediction: Prediction, reader: ValueReader, *, sees_rows: bool
) -> None:
    """Give each unmatched entry its cause, and its counterpart where it has one."""
    every_label = [entry for row, _ in alignment.pairs for entry in row]
    every_predicted = [entry for _, row in alignment.pairs for entry in row]
    labels, predicted = (
        sorted(_open(side), key=content_of) for side in (every_label, every_predicted)
    )
    if labels and predicted:
        readings = {entry: _gist(entry, reader) for entry in labels + predicted}
        gists = {entry: reading.core for entry, reading in readings.items()}

        def same(label: AlignedValue, other: AlignedValue) -> bool:
            return agree(readings[label], readings[other])

        def link(identity: Callable[[AlignedValue], Hashable], cause: Callable[..., str]) -> None:
            _link(labels, predicted, identity, cause, same)

        def rewritten(label: AlignedValue, _: AlignedValue) -> str:
            return _rewriting(gists[label])

        def moved(label: AlignedValue, other: AlignedValue) -> str:
            return "wrong_line_item" if sees_rows else rewritten(label, other)

        def changed(label: AlignedValue, other: AlignedValue) -> str:
            days, other_days = (_days(entry) for entry in (label, other))
            undecided = isinstance(gists[label], str) or isinstance(gists[other], str)
            if undecided and days & other_days:
                return "ambiguous_date"
            return _change(gists[label], gists[other])

        # From the surest explanation to the vaguest.
        link(lambda e: (e.pair, e.value.key, gists[e]), rewritten)
        link(lambda e: (e.pair, gists[e]), _key_confusion)
        link(lambda e: (e.value.key, gists[e]), moved)
        link(lambda e: (_leaf_name(e), gists[e]), _key_confusion)
        link(lambda e: gists[e] if len(e.value.text) >= _TELLING_LENGTH else e, _key_confusion)
        _find_pieces(labels, every_predicted)
        _find_pieces(predicted, every_label)
        _link(labels, predicted, lambda e: (e.pair, e.value.key), changed, lambda *_: True)
    for entry in _open(labels):
        entry.cause = "no_answer" if prediction.status in ("failed", "missing") else "omitted"
    for entry in _open(predicted):
        entry.cause = "extra"


def _open(entries: Row) -> Row:
    return [entry for entry in entries if not entry.matched and entry.cause is None]


def _link(
    labels: Row,
    predicted: Row,
    identity: Callable[[AlignedValue], Hashable],
    cause: Callable[[AlignedValue, AlignedValue], str],
    fits: Callable[[AlignedValue, AlignedValue], bool],
) -> None:
    candidates = defaultdict(list)
    for entry in _open(predicted):
        candidates[identity(entry)].append(entry)
    for label in _open(labels) if candidates else ():
        alike = candidates.get(identity(label), [])
        if fitting := [other for other in alike[:20] if fits(label, other)]:
            text = label.value.text
            # The key breaks a tie, so that the order of rows changes no cause.
            other = min(
                fitting, key=lambda e: (Levenshtein.distance(text, e.value.text), e.value.key)
            )
            alike.remove(other)
            label.cause = other.cause = cause(label, other)
            label.other, other.other = other, label


def _gist(entry: AlignedValue, reader: ValueReader) -> Reading:
    """The value with every difference of mere writing taken out."""
    text, key = entry.value[:2]
    kind = reader.rule(key).kind
    if kind != "amount" and (day := reader.as_date(text, key)) and isinstance(day.core, date):
        return day
    amount = None if kind == "code" else reader.as_amount(text, key)
    return amount or Reading(_letters(text) or text)


def _days(entry: AlignedValue) -> set[date]:
    moment = read_date(entry.value.text)
    return set(moment.days.values()) if moment else set()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold_text(text)))


def _leaf_name(entry: AlignedValue) -> str:
    return entry.value.key.rpartition(".")[2]


def _rewriting(gist: object) -> str:
    if isinstance(gist, str):
        return "spacing_case_punctuation"
    return "date_format" if isinstance(gist, date) else "number_format"


def _key_confusion(label: AlignedValue, other: AlignedValue) -> str:
    outer, inner = sorted((entry.value.key.split(".") for entry in (label, other)), key=len)
    nested = 1 < len(outer) < len(inner) and inner[: len(outer) - 1] == outer[:-1]
    return "item_or_sub_item" if nested and inner[-1] == outer[-1] else "wrong_key"


def _change(label: object, predicted: object) -> str:
    if isinstance(label, Decimal) and isinstance(predicted, Decimal):
        return "different_number"
    if isinstance(label, date) and isinstance(predicted, date):
        return "different_date"
    alike = Levenshtein.normalized_similarity(str(label), str(predicted)) >= 0.5
    return "near_miss" if alike else "different_text"


def _find_pieces(wholes: Row, others: Row) -> None:
    """Mark each value that is made up of two or more values of the other side."""
    # A lone number is left out: 15000 is not a 1 merged with a 5000.
    wholes = [w for w in _open(wholes) if any(c.isalpha() or c.isspace() for c in w.value.text)]
    if not wholes or len(wholes) * len(others) > _MOST_PIECES_SOUGHT:
        return
    lettered = [(text, entry) for entry in others if (text := _letters(entry.value.text))]
    substrings = Substrings(text for text, _ in lettered)
    for whole in wholes:
        rest = letters = _letters(whole.value.text)
        inside = [lettered[at] for at in substrings.within(letters) if lettered[at][0] != letters]
        inside.sort(key=lambda it: (-len(it[0]), it[1].matched, it[1].pair != whole.pair))
        pieces = []
        for text, entry in inside:
            if text in rest and (len(text) >= _TELLING_LENGTH or entry.pair == whole.pair):
                rest = rest.replace(text, " ", 1)
                pieces.append(entry)
        covered = len(rest.replace(" ", "")) <= (1 - _PIECES_COVER) * len(letters)
        if len(pieces) > 1 and covered:
            unexplained = _open(pieces)
            whole.cause, whole.other = "merged_or_split", (unexplained or pieces)[0]
            for piece in unexplained:
                piece.cause, piece.other = "merged_or_split", whole

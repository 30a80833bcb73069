"""Set-ups whose score would measure nothing: the two sides do not speak of the same things."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import chain

from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.formats.answers.map_suggestions import as_options, suggest_maps
from cord_pipeline.formats.records.ids import usual_id_key
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import texts_by_key
from cord_pipeline.scoring.protocols.normalized.dates import read_date

_ALMOST_NONE = 0.1
_SAMPLE = 500  # answers; a set-up is broken from the start
_SERIAL_DAY = re.compile(r"([2-6][0-9]{4})(?:[.,][0-9]+)?")  # from 1954 to 2091
_SERIAL_ZERO = date(1899, 12, 30)


def diagnose(
    documents: Sequence[Document], predictions: Sequence[Prediction], *, is_mapped: bool = False
) -> list[str]:
    """Raise InputError for a set-up that is plainly broken. Return advice for a doubtful one.

    The lists are joined. With `is_mapped`, the user has chosen which keys to leave unmapped.
    """
    pairs = list(zip(documents, predictions, strict=True))
    _check_tag_classes(pairs)
    named = [(d, p) for d, p in pairs if p.tree and d.labels][:_SAMPLE]
    _check_order(named)
    expected, given = Counter[str](), Counter[str]()
    for document, prediction in named:
        labelled, answered = texts_by_key([document.labels]), texts_by_key([prediction.tree or {}])
        _check_serial_dates(document, labelled, answered)
        expected.update({key: len(texts) for key, texts in labelled.items()})
        given.update({key: len(texts) for key, texts in answered.items()})
    met = set(map(fold_key, given))
    unanswered = [key for key in expected if fold_key(key) not in met]
    unasked = _name_extra_keys(unanswered, expected, len(named))
    if not unanswered or given.keys() <= expected.keys():
        return unasked
    labels = LabelKeys.of_documents(documents)
    if not (foreign := [key for key in given if fold_key(key) not in labels.leaves]):
        return unasked
    maps = suggest_maps([d for d, _ in named], [p for _, p in named], labels)
    advice = f"Their values suggest: {as_options(maps)}" if maps else ""
    shares_nothing = all(
        sum(side[key] for key in lone) >= (1 - _ALMOST_NONE) * side.total()
        for side, lone in ((given, foreign), (expected, unanswered))
    )
    renamed = sum(expected[key] for key in maps.values())
    mostly_renamed = not is_mapped and renamed * 2 > expected.total()
    if not (shares_nothing or mostly_renamed):
        return [f"Some keys of the answers are not the labels'. {advice}"] if maps else unasked
    how_many = "no key" if len(foreign) == len(given) else "too few keys"
    remedy = advice or (
        "Check that these are the answers to these labels. Name a wrapper with --answer-key PATH, "
        "or rename keys with --map FROM=TO."
    )
    message = (
        f"The answers share {how_many} with the labels. They have {some_of(foreign, 8)}; the "
        f"labels have {some_of(unanswered, 8)}. {remedy}"
    )
    # One value under a wrong key is a wrong answer. Text blocks are scored without keys.
    if len(named) == 1 and min(len(given), len(expected)) == 1:
        return [message]
    if any(p.cells or p.text_blocks or p.tags for _, p in named):
        return [message]
    raise InputError(message)


def _name_extra_keys(unanswered: Sequence[str], expected: Counter[str], answers: int) -> list[str]:
    """Point out what may be a column that someone added to the labels, and no field."""
    least = 0 if answers < _SAMPLE else answers / 2  # a rare key may be answered past the sample
    extra = [repr(key) for key in unanswered if "." not in key and expected[key] > least]
    if not extra or answers < 2:
        return []
    return [
        f"No answer has the labels' {some_of(extra)}, so those values count as missed. "
        "If that is no field, remove it from the labels or leave it out of --schema."
    ]


def _check_order(pairs: Sequence[tuple[Document, Prediction]]) -> None:
    """Refuse answers that a key such as `doc_id` shows to be those of other documents."""
    if not pairs or not (found := usual_id_key(pairs[0][0].labels)):
        return
    key = found[0]
    names = [(str(d.labels.get(key)), str((p.tree or {}).get(key))) for d, p in pairs]
    labelled = {name for name, _ in names} - {str(None)}
    misplaced = sum(given != name and given in labelled for name, given in names)
    if len(labelled) == len(names) and misplaced * 2 > len(names):
        raise InputError(
            f"By their '{key}', {misplaced:,} of {len(names):,} answers are those of other "
            "documents. A list without ids is joined by position.",
            f"Call that key 'id' on both sides, or pass mappings from '{key}' to the fields.",
        )


def _check_serial_dates(
    document: Document, labels: Mapping[str, list[str]], answer: Mapping[str, list[str]]
) -> None:
    """Refuse 43256 on one side where the other has 2018-06-05, the day that it stands for."""
    sides = (("labels for these answers", labels, answer), ("answers", answer, labels))
    for side, columns, others in sides:
        for key, texts in columns.items():
            is_same = texts == others.get(key)
            if is_same or not (serials := list(filter(None, map(_SERIAL_DAY.fullmatch, texts)))):
                continue
            folded = fold_key(key)
            beside = (others[other] for other in others if fold_key(other) == folded)
            moments = filter(None, map(read_date, set(chain.from_iterable(beside))))
            days = {day for moment in moments for day in moment.days.values()}
            for serial in serials:
                if (day := _SERIAL_ZERO + timedelta(int(serial[1]))) in days:
                    raise InputError(
                        f"The {side} hold dates as a spreadsheet's serial numbers: '{key}' of "
                        f"{document.id} is {serial[0]}, for {day}.",
                        "Format that column as dates, and save the file again.",
                    )


def _check_tag_classes(pairs: Sequence[tuple[Document, Prediction]]) -> None:
    tagged = [(d.tags, p.tags) for d, p in pairs if d.tags and p.tags]
    expected, given = (
        sorted({tag[2:] for tags in tagged for tag in tags[side] if tag != "O"}) for side in (0, 1)
    )
    if not expected or not given or not set(expected).isdisjoint(given):
        return
    spellings = {fold_key(name): name for name in expected}
    maps = {name: spellings[fold_key(name)] for name in given if fold_key(name) in spellings}
    remedy = (
        f"They differ only in spelling: {as_options(maps)}"
        if maps
        else "Check the checkpoint's id2label, or rename the classes with --map FROM=TO."
    )
    raise InputError(
        f"The answers and the labels share no class of tag. The answers have {some_of(given)}; "
        f"the labels have {some_of(expected)}. {remedy}"
    )

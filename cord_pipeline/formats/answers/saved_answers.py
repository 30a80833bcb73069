"""Saved answers, read against the documents that they answer."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import NamedTuple

from cord_pipeline.formats.answers.answer_reader import AnswerReader
from cord_pipeline.formats.answers.diagnosis import diagnose
from cord_pipeline.formats.answers.joining import answered_paths
from cord_pipeline.formats.answers.label_keys import LabelKeys, Steps
from cord_pipeline.formats.answers.predictions import labels_as_answers
from cord_pipeline.formats.answers.saved_records import document_id, open_record
from cord_pipeline.formats.answers.shapes import read_answer_record, unreadable
from cord_pipeline.formats.records.record import FoundDocument, text_of
from cord_pipeline.formats.registry import read_entries
from cord_pipeline.formats.vendors import LayoutError, Vendor
from cord_pipeline.model.documents import DEFAULT_PATH, Document, DocumentKey, name_document
from cord_pipeline.model.errors import InputError, Place, some_of
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.reading import AS_FOUND, ReadingOptions

_MAX_OUTAGE_SHARE = 0.1  # beyond one line


class SavedAnswers(NamedTuple):
    documents: list[Document]  # those of the input paths that were answered
    predictions: list[Prediction]  # one for each of them
    notes: tuple[str, ...]  # what the reader chose or passed over, to be told to the user


class _Answer(NamedTuple):
    prediction: Prediction
    place: Place
    path: Steps = ()
    vendor: Vendor | None = None
    is_outage: bool = False
    unfit: FoundDocument | None = None  # kept where nothing in it had the labels' keys
    doubtful: FoundDocument | None = None  # kept where it fits, but may be a wrapper


def read_saved_answers(
    source: object,
    documents: Sequence[Document],
    options: ReadingOptions = AS_FOUND,
    *,
    input_path: str | None = None,
    encoding: str | None = None,
    needs_keys: bool = True,
    asked_keys: Iterable[str] = (),
) -> SavedAnswers:
    """Read a file, a folder or Python objects, and give each document its answer.

    Raises InputError where a score would measure nothing. Without `needs_keys`, the answers'
    keys may be any, as under containment. `asked_keys` are a schema's, which no label need have.
    """
    origin = str(source) if isinstance(source, str | PathLike) else "predictions"
    answers = _read_all(source, LabelKeys.of_documents(documents, asked_keys), options, encoding)
    if all(answer.prediction.missing for answer in answers):
        raise InputError(
            f"{origin} holds no answers, so there is nothing to score. Check that the system "
            "wrote its output there."
        )
    unknown: list[DocumentKey] = []
    predictions = [answer.prediction for answer in answers]
    chosen, joined = answered_paths(
        documents, predictions, origin, input_path, unknown if options.ignore_unknown else None
    )
    if all(prediction.missing for prediction in joined):
        raise InputError(
            f"{origin} answers none of the documents: its ids are "
            f"{some_of((p.id for p in predictions), 3)}, and the labels' are "
            f"{some_of((d.id for d in chosen), 3)}. Name the key of the id with --id-key."
        )
    passed_over = {key[1] for key in unknown}
    answers = [answer for answer in answers if answer.prediction.id not in passed_over]
    try:
        notes = [*_how_read(answers), *_check_failures(answers, options)]
        notes += diagnose(chosen, joined, is_mapped=bool(options.map)) if needs_keys else []
    except InputError as error:
        raise error.at(Place(origin)) from None
    if unknown:
        notes.append(
            f"Passed over the answers to unknown ids: {some_of(map(name_document, unknown))}."
        )
    return SavedAnswers(chosen, joined, tuple(notes))


def read_answers(
    source: object, labels: LabelKeys, options: ReadingOptions, encoding: str | None
) -> tuple[list[Prediction], list[str]]:
    """Read answers to documents that have no labels, and say how they were read."""
    answers = _read_all(source, labels, options, encoding)
    return [answer.prediction for answer in answers], _how_read(answers)


def _read_all(
    source: object, labels: LabelKeys, options: ReadingOptions, encoding: str | None
) -> list[_Answer]:
    """An entry in which nothing fits is read again, where the others have their answers.

    So is one that fits as it is, if at least half of the entries have theirs in one wrapper.
    """
    reader = AnswerReader(labels, options)
    entries = read_entries(source, "predictions", encoding, id_key=options.id_key)
    answers = [_read(reader, entry, options.id_key, ()) for entry in labels_as_answers(entries)]
    for usual, count in Counter(answer.path for answer in answers if answer.path).most_common(1):
        for at, answer in enumerate(answers):
            if entry := answer.unfit or (answer.doubtful if count * 2 >= len(answers) else None):
                answers[at] = _read(reader, entry, options.id_key, usual)
    return _without_repeats(answers)


def _read(
    reader: AnswerReader, entry: FoundDocument, id_key: str | None, usual_path: Steps
) -> _Answer:
    content, id = entry.content, entry.id
    is_record = entry.id is None and isinstance(content, Mapping)
    try:
        id = document_id(entry, id_key)
    except InputError as error:
        raise error.at(entry.place, id) from error
    input_path = DEFAULT_PATH
    try:
        if isinstance(content, InputError):
            raise content
        if is_record:
            opened = open_record(reader, content, id_key, usual_path)
        else:
            opened = reader.open(content, usual_path)
        input_path = text_of(opened.record, "input_path") or DEFAULT_PATH
        prediction = reader.finish(read_answer_record(id, input_path, opened.record))
    except InputError as error:
        # A file or object that is all one system's answer can only fail that document.
        if is_record or isinstance(error, LayoutError) or isinstance(content, Prediction):
            raise error.at(entry.place, id) from error
        return _Answer(unreadable(Prediction(id, input_path), error), entry.place)
    unfit = None if opened.fits else entry
    doubtful = entry if opened.may_wrap and not opened.path else None
    return _Answer(
        prediction, entry.place, opened.path, opened.vendor, opened.is_outage, unfit, doubtful
    )


def _without_repeats(answers: Iterable[_Answer]) -> list[_Answer]:
    """Refuse a repeated id, but let a request that was sent again replace its provider's error."""
    by_key: dict[DocumentKey, _Answer] = {}
    for answer in answers:
        first = by_key.setdefault(answer.prediction.key, answer)
        if first.is_outage:
            by_key[answer.prediction.key] = answer
        elif first is not answer and not answer.is_outage:
            raise InputError(
                f"the id {name_document(answer.prediction.key)} is repeated; it was first used in "
                f"{first.place}.",
                "Keep one answer for each document.",
                answer.place,
            )
    return list(by_key.values())


def _how_read(answers: Sequence[_Answer]) -> list[str]:
    vendors = {answer.vendor.name: answer.vendor for answer in answers if answer.vendor}
    if len({vendor.is_labels for vendor in vendors.values()}) > 1:
        raise InputError(
            f"It mixes {' and '.join(vendors)}, so labels would stand in for answers. Keep only "
            "the documents that have a prediction."
        )
    notes = [f"Read the answers as {' and '.join(vendors)}."] if vendors else []
    paths = Counter(".".join(answer.path) for answer in answers if answer.path)
    if paths:
        places = some_of(f"'{path}' ({count:,})" for path, count in paths.most_common())
        notes.append(
            f"Took the answers from {places}, where the labels' keys are. --answer-key names "
            "another place."
        )
    return notes


def _check_failures(answers: Sequence[_Answer], options: ReadingOptions) -> list[str]:
    given = [answer.prediction for answer in answers if not answer.prediction.missing]
    outages = [answer.prediction for answer in answers if answer.is_outage]
    if outages:
        said = (
            f"The provider did not answer {len(outages):,} of {len(given):,} requests: "
            f"{some_of(outage.id for outage in outages)} ({(outages[0].err or '')[:200]})."
        )
        remedy = "Send them again, and add the new answers to these."
        if len(outages) == len(given) or len(outages) > max(1, _MAX_OUTAGE_SHARE * len(given)):
            raise InputError(f"{said} That measures no system. {remedy}")
    is_foreign = options.answer_key is not None or any(answer.vendor for answer in answers)
    if all(p.status == "failed" for p in given) and (len(given) > 1 or is_foreign):
        raise InputError(
            f"Every answer is a failure, so there is nothing to score. The first, {given[0].id}: "
            f"{(given[0].err or '')[:300]}"
        )
    if all(a.vendor and a.prediction.tree == {} for a in answers) and len(answers) > 1:
        raise InputError("No response names a field. Use a model or processor that extracts them.")
    return [f"{said} They count as failed. {remedy}"] if outages else []

"""Writes the answers that passed a threshold. No person saw them, so they are never labels."""

import json
from collections import Counter
from pathlib import Path

from cord_pipeline.files import replace_output
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import answer_record
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import load_passed
from cord_pipeline.store.review.thresholds import list_thresholds


def export_passed(home: Home, out: Path, system: str | None = None) -> Counter[int | None]:
    """Write a predictions file, and count its documents by threshold."""
    with reading(home) as db:
        documents = load_passed(db, system)
        keys = {threshold.number: threshold.keys for threshold in list_thresholds(db)}
    if not documents:
        raise InputError(
            f"No document{f' of {system}' if system else ''} has passed a threshold. Queue some "
            "with `cord-pipeline review add … --threshold N`."
        )
    records = (
        answer_record(document.prediction)
        | {"file_name": document.file_name, "threshold": document.threshold, "reviewed": False}
        | {"promised_keys": keys[document.threshold or 0] or "all"}
        for document in documents
    )
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    replace_output(out, "".join(lines).encode(), marker=b'"promised_keys": ')
    return Counter(document.threshold for document in documents)

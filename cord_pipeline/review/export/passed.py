"""Writes the answers that passed a threshold. No person saw them, so they are never labels."""

import json
from collections.abc import Callable
from pathlib import Path

from cord_pipeline.files import replace_output
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import answer_record
from cord_pipeline.review.thresholds.monitoring import check_promises
from cord_pipeline.review.thresholds.wording import check_text
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.queue import load_passed


def export_passed(home: Home, out: Path, system: str | None, warn: Callable[[str], None]) -> int:
    """Write a predictions file of what passed a threshold that still holds, and count that."""
    with reading(home) as db:
        passed = load_passed(db, system)
        checks = {check.threshold.number: check for check in check_promises(db)}
    if not passed:
        raise InputError(
            f"No document{f' of {system}' if system else ''} has passed a threshold. Queue some "
            "with `cord-pipeline review add … --threshold N`."
        )
    used = {document.threshold for document in passed}
    broken = " ".join(check_text(c) for n, c in checks.items() if c.is_broken and n in used)
    records = [
        answer_record(document.prediction)
        | {"file_name": document.file_name, "threshold": document.threshold, "reviewed": False}
        | {"promised_keys": check.threshold.keys or "all"}
        for document in passed
        if not (check := checks[document.threshold or 0]).is_broken
    ]
    if not records:
        raise InputError(broken)
    if broken:
        warn(broken)
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    replace_output(out, "".join(lines).encode(), marker=b'"promised_keys": ')
    return len(records)

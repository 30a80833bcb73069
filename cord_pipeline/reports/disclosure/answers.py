"""Answers as they may be shown to a stranger."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from cord_pipeline.model.predictions import Prediction, answer_record

# An error's text may quote a command, a URL or a prompt, so only its class is published.
_ERROR_CLASSES = {
    "timeout": re.compile(r"timeout|timed out", re.IGNORECASE),
    "no source file": re.compile(r"no source file|has no file for", re.IGNORECASE),
    "unreadable answer": re.compile(r"^the answer\b|\bJSON\b", re.IGNORECASE),
}
_OTHER_ERROR = "error"


def public_answer(answer: Prediction) -> Prediction:
    """Without its error's text, and without the token counts, which tell of the prompt."""
    err = None if answer.err is None else _error_class(answer.err)
    return replace(answer, err=err, input_tokens=None, output_tokens=None)


def _error_class(message: str) -> str:
    fitting = (name for name, pattern in _ERROR_CLASSES.items() if pattern.search(message))
    return next(fitting, _OTHER_ERROR)


def answers_file(answers: Iterable[Prediction]) -> str:
    lines = (json.dumps(answer_record(answer), ensure_ascii=False) for answer in answers)
    return "".join(line + "\n" for line in lines)

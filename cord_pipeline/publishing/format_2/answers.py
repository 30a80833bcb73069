"""Answers as they may be shown to a stranger."""

import json
from collections.abc import Iterable
from dataclasses import replace

from cord_pipeline.model.predictions import Prediction, answer_record


def public_answer(answer: Prediction) -> Prediction:
    """Without its error's text and its token counts, which may tell of a command or a prompt."""
    err = None if answer.err is None else answer.err_kind
    return replace(answer, err=err, input_tokens=None, output_tokens=None, cached_tokens=None)


def answers_file(answers: Iterable[Prediction]) -> str:
    lines = (json.dumps(answer_record(answer), ensure_ascii=False) for answer in answers)
    return "".join(line + "\n" for line in lines)

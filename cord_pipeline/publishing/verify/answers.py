"""Reading a published `answers.jsonl` exactly as it was written.

The readers of users' files guess at layouts, and learn new ones. A folder must not depend on that.
"""

import json
from collections.abc import Sequence
from typing import Any

from cord_pipeline.model.predictions import Block, Prediction, Region, Word, restore_answer
from cord_pipeline.model.tree import BareRows
from cord_pipeline.publishing.contents import ANSWERS
from cord_pipeline.publishing.verify.disagreement import Disagreement, quoted

_DEEPEST = 100


def read_answers(
    text: str, input_path: str, ids: Sequence[str], name: str = ANSWERS
) -> list[Prediction]:
    answers = []
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        try:
            answers.append(_answer(line))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise Disagreement(
                f"{name}, line {number}: it is not an answer as `publish` writes one."
            ) from error
    for number, (answer, id) in enumerate(zip(answers, ids, strict=False), 1):
        if answer.key != (input_path, id):
            raise Disagreement(f"{name}, line {number}: it is not the answer for {quoted(id)}.")
    if len(answers) != len(ids):
        raise Disagreement(f"{name} has {len(answers):,} answers for {len(ids):,} documents.")
    return answers


def _answer(line: str) -> Prediction:
    """Restore the answer, and check the type of each part that scoring or a table will use."""
    record = json.loads(line)
    answer = restore_answer(record)
    json.dumps(record, ensure_ascii=False, allow_nan=False).encode()  # NaN, half a surrogate pair
    blocks = (*answer.cells, *answer.text_blocks)
    words = (*answer.words, *(word for block in blocks for word in block.words))
    written: list[Block | Word] = [*blocks, *words]
    placed: list[Block | Word | Region] = [*written, *answer.boxes.values()]
    texts = [answer.err or "", *answer.repairs, *(answer.tags or ())]
    texts += [part.text for part in written]
    numbers = [answer.sec or 0, *(part.page for part in placed), *(b.row or 0 for b in blocks)]
    numbers += [edge for part in placed for edge in part.box or ()]
    if not (
        all(isinstance(text, str) for text in texts)
        and all(isinstance(number, int | float) and abs(number) < 1e300 for number in numbers)
        and all(len(part.box) == 4 for part in placed if part.box is not None)
        and _is_tree(answer.tree or {})
        and not (answer.status in ("failed", "missing") and (answer.values() or answer.tags))
    ):
        raise ValueError(line)
    return answer


def _is_tree(tree: dict[str, Any], depth: int = 0) -> bool:
    if isinstance(tree, BareRows):
        rows = {name: len(list(map(int, numbers))) for name, numbers in tree.row_numbers.items()}
        if rows != {name: len(items) for name, items in tree.items()}:
            return False
    return depth < _DEEPEST and all(
        items
        and all(item and (isinstance(item, str) or _is_tree(item, depth + 1)) for item in items)
        for items in tree.values()
    )

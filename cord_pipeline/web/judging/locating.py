"""Where on the page a dispute is. The place must not tell which round gave which value."""

from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from cord_pipeline.formats.pages.text_page import enclose
from cord_pipeline.model.disputes import Dispute
from cord_pipeline.model.predictions import Prediction, Region, Word
from cord_pipeline.scoring.protocols.kinds import fold_text

_ONE_PLACE = 0.5  # the least similarity at which two texts are readings of the same print


def boxed_words(answer: Prediction) -> list[Word]:
    """List the words that a system read. One without a box takes that of its cell or block."""
    in_blocks = [
        word._replace(box=word.box or block.box, page=word.page or block.page)
        for block in (*answer.cells, *answer.text_blocks)
        for word in block.words or map(Word, block.text.split())
    ]
    return [word for word in answer.words if word.box] or [word for word in in_blocks if word.box]


def locate(dispute: Dispute, answers: Sequence[Prediction], words: Sequence[Word]) -> list[Region]:
    """Find the values by their boxes, else by the page's words; else the rest of their row."""
    question = dispute.question
    places = [_boxes(answers, *cell) or _spelling(words, cell[1]) for cell in dispute.beside]
    row = [found[0] for found in places if len(found) == 1]
    boxed = [
        answer.boxes[path]
        for answer, paths in zip(answers, dispute.paths, strict=True)
        for path in paths
        if path in answer.boxes
    ]
    # Where only one round gives boxes, a box around just one of the values would name that round.
    likeness = Levenshtein.normalized_similarity(question.text("a"), question.text("b"))
    if not all(answer.boxes for answer in answers) and likeness < _ONE_PLACE:
        boxed = []
    texts = [text for _, text in (*question.a, *question.b)]
    return sorted(set(boxed or list(_spelt(words, texts, row)) or row))


def _boxes(answers: Iterable[Prediction], key: str, text: str) -> list[Region]:
    """Find a value that both rounds have, in the first answer that has boxes for it."""
    for answer in answers:
        paths = (value.path for value in answer.values() if (value.key, value.text) == (key, text))
        if found := [answer.boxes[path] for path in paths if path in answer.boxes]:
            return found
    return []


def _spelt(words: Sequence[Word], texts: Iterable[str], row: Sequence[Region]) -> Iterator[Region]:
    """Yield the place of each text that has just one, on the page or on the line of its row."""
    for text in texts:
        found = _spelling(words, text)
        if len(found) > 1:
            found = [place for place in found if any(_is_level(place, other) for other in row)]
        if len(found) == 1:
            yield found[0]


def _spelling(words: Sequence[Word], text: str) -> list[Region]:
    """Find each run of words that spells the text, whatever its case, spaces and punctuation."""
    sought, letters, found = _letters(text), [_letters(word.text) for word in words], []
    for start, first in enumerate(letters):
        stop, spelt = start + 1, first
        while spelt and spelt != sought and sought.startswith(spelt) and stop < len(words):
            stop, spelt = stop + 1, spelt + letters[stop]
        if sought and spelt == sought:
            page = words[start].page
            boxes = (word.box for word in words[start:stop] if word.box and word.page == page)
            found.append(Region(enclose(boxes), page))
    return found


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold_text(text)))


def _is_level(one: Region, other: Region) -> bool:
    return one.page == other.page and other.box[1] <= (one.box[1] + one.box[3]) / 2 <= other.box[3]

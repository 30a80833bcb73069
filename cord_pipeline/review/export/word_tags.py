"""BIO tags for a document's words, from the values that its reviewer left."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cord_pipeline.model.predictions import Prediction, Region, Word
from cord_pipeline.review.fields import Field
from cord_pipeline.scoring.protocols.kinds import fold_text
from cord_pipeline.systems.tokens.fields import OUTSIDE, find_entities

_MISREAD = 0.5  # the least similarity at which an edit mends the same words


class Tagging(NamedTuple):
    tags: list[str]  # one a word
    unplaced: list[Field]  # whose words are absent, or could be in several places


def known_words(prediction: Prediction) -> Sequence[Word]:
    """A block's words are on its page, unless they name their own."""
    blocks = (*prediction.cells, *prediction.text_blocks)
    return prediction.words or [
        word._replace(page=word.page or block.page) for block in blocks for word in block.words
    ]


def tag_words(prediction: Prediction, fields: Sequence[Field]) -> Tagging:
    """A value takes the run of words that spells it. Among several, none is guessed."""
    waiting = [field for field in fields if field.text and field.source == "field"]
    waiting.sort(key=lambda field: field.outcome != "kept")
    page = _Page(prediction, waiting)
    # Each value that is placed narrows the choice for the others.
    while waiting != (unplaced := [field for field in waiting if not page.place(field)]):
        waiting = unplaced
    return Tagging(page.tags, waiting)


class _Page:
    def __init__(self, prediction: Prediction, fields: Sequence[Field]) -> None:
        self.words, self.boxes = known_words(prediction), prediction.boxes
        self.tags = [OUTSIDE] * len(self.words)
        self.placed: list[tuple[Field, range]] = []
        self.unplaced: dict[str, list[Field]] = defaultdict(list)  # by folded text
        for field in fields:
            self.unplaced[fold_text(field.text or "")].append(field)
        self.entities = {
            range(start, stop): _letters(name)
            for name, start, stop in find_entities(prediction.tags or ())
        }
        folded = [fold_text(word.text) for word in self.words]
        self.text = "".join(folded)
        offsets = list(accumulate(map(len, folded), initial=0))
        self.starts = {offset: number for number, offset in enumerate(offsets)}
        self.stops = {offset: number for number, offset in reversed(list(enumerate(offsets)))}

    def place(self, field: Field) -> bool:
        runs = self._free_runs(field.text or "")
        if not runs and _was_misread(field):
            runs = self._free_runs(field.predicted or "")
        equals = self.unplaced[fold_text(field.text or "")]
        run = self._choose(field, runs, equals)
        if run is None:
            return False
        equals.remove(field)
        self.placed.append((field, run))
        for number in run:
            goes_on = number > run.start and self.words[number].page == self.words[number - 1].page
            self.tags[number] = f"{'I' if goes_on else 'B'}-{field.key}"
        return True

    def _free_runs(self, text: str) -> list[range]:
        sought, runs, start = fold_text(text), [], -1
        while sought and (start := self.text.find(sought, start + 1)) >= 0:
            if start in self.starts and start + len(sought) in self.stops:
                runs.append(range(self.starts[start], self.stops[start + len(sought)]))
        return [run for run in runs if all(self.tags[number] == OUTSIDE for number in run)]

    def _choose(self, field: Field, runs: list[range], equals: list[Field]) -> range | None:
        region = self.boxes.get(field.path or "")
        boxed = [run for run in runs if region and _overlaps(self.words[run.start], region)]
        tagged = [run for run in runs if self.entities.get(run) == _letters(field.key)]
        row = [
            self.words[run.start]
            for other, run in self.placed
            if field.line_item and other.line_item == field.line_item
        ]
        in_row = [run for run in runs if any(_level(self.words[run.start], w) for w in row)]
        rivals = [other for other in equals if other.key != field.key]
        if any(other.line_item == field.line_item for other in rivals):
            in_row = []  # the line cannot tell a price from an equal unit price
        # The system's own tags name equal values in reading order.
        tagged = tagged[:1] if field.outcome == "kept" else []
        # As many places as values of one key: the tags are the same whichever takes which.
        alike = runs[:1] if len(runs) == len(equals) and not rivals else []
        choices = (boxed, runs, in_row, tagged, alike)
        return next((choice[0] for choice in choices if len(choice) == 1), None)


def _was_misread(field: Field) -> bool:
    texts = fold_text(field.predicted or ""), fold_text(field.text or "")
    return Levenshtein.normalized_similarity(*texts) >= _MISREAD


def _overlaps(word: Word, region: Region) -> bool:
    box = word.box
    beside = box is None or box[2] <= region.box[0] or box[0] >= region.box[2]
    return not beside and _level(word, region)


def _level(word: Word, other: Word | Region) -> bool:
    """The word's middle is at the other's height."""
    if word.box is None or other.box is None or word.page != other.page:
        return False
    return other.box[1] <= (word.box[1] + word.box[3]) / 2 <= other.box[3]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))

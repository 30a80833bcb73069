"""containment/1: is each value found inside some one value of the other side? Keys are ignored."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore, Judgement, judgement_of, main_figure, ratio
from cord_pipeline.model.tree import Value, tree_values
from cord_pipeline.scoring.protocols.protocol import Figures, Judged, Protocol

ID = "containment/1"
CHANCE_PAIRS = 10_000

_MOST_SEARCHED = 10**9  # characters, over all searches of one side
_NOT_DIGITS = re.compile(r"\D+")


def text_form(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).replace(",", "").lower()


def digits_of(text: str) -> str:
    return _NOT_DIGITS.sub("", unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=1 << 12)
def _form_and_lines(text: str) -> tuple[str, str]:
    """Two lines a value, so that no match spans two.

    Digits found in a text's line are in its digits' line too, so one search serves both kinds.
    """
    letters = text_form(text)
    digits = letters if letters.isdecimal() else _NOT_DIGITS.sub("", letters)
    return digits or letters, f"{digits}\n{letters}"


class Side:
    """One side's values, ready to be sought and to be searched."""

    def __init__(self, values: list[Value]) -> None:
        self.values = values
        read = [_form_and_lines(value[0]) for value in values]
        self.forms = [form for form, _ in read]
        self.sought = list(filter(None, self.forms))
        self.lines = "\n".join([lines for _, lines in read])

    def holders_in(self, other: "Side") -> list[Value | None]:
        """For each value, the first of the other side that is equal, or else that holds it."""
        by_form = dict(zip(reversed(other.forms), reversed(other.values), strict=True))
        by_text = {value[0]: value for value in reversed(other.values)}
        if unequal := [form for form in self.sought if form not in by_form]:
            by_form |= {form: other.values[at] for form, at in other.holders(unequal).items()}
        return [
            (by_text.get(value[0]) or by_form.get(form)) if form else None
            for value, form in zip(self.values, self.forms, strict=True)
        ]

    def found_in(self, other: "Side") -> int:
        is_long = len(self.sought) * len(other.lines) > _MOST_SEARCHED
        found = other.holders(self.sought) if is_long else other.lines
        return sum(map(found.__contains__, self.sought))

    def holders(self, sought: Sequence[str]) -> dict[str, int]:
        """For each sought form that is found, the index of the first value that holds it."""
        if len(sought) * len(self.lines) <= _MOST_SEARCHED:
            places = ((form, self.lines.find(form)) for form in sought)
            return {form: self.lines.count("\n", 0, at) // 2 for form, at in places if at >= 0}
        # One pass over every stretch of a sought length, in place of one search for each form.
        wanted, lengths, found = set(sought), sorted(set(map(len, sought))), {}
        for number, line in enumerate(self.lines.split("\n")):
            for length in lengths[: bisect_right(lengths, len(line))]:
                stretches = [line[at : at + length] for at in range(len(line) - length + 1)]
                for form in wanted.intersection(stretches):
                    found[form] = number // 2
                    wanted.remove(form)
        return found


def count(document: Document, prediction: Prediction, config: ScoringConfig) -> DocumentScore:
    return _score(document, Side(tree_values(document.labels)), Side(prediction.values()))


def judge(document: Document, prediction: Prediction, config: ScoringConfig) -> Judged:
    labels, predicted = Side(tree_values(document.labels)), Side(prediction.values())
    return _score(document, labels, predicted), [
        *judge_side(document, "label", labels, predicted),
        *judge_side(document, "prediction", predicted, labels),
    ]


def _score(document: Document, labels: Side, predicted: Side) -> DocumentScore:
    gt_n, our_n = len(labels.values), len(predicted.values)
    hit, supported = labels.found_in(predicted), predicted.found_in(labels)
    equal = sum(map(set(predicted.sought).__contains__, labels.sought))
    f1 = _f1(hit, gt_n, supported, our_n)
    return DocumentScore(
        document.id, ID, f1, min(gt_n, 1), gt_n, our_n, hit, supported, hit - equal
    )


def _f1(hit: int, gt_n: int, supported: int, our_n: int) -> float:
    """The harmonic mean of hit / gt_n and supported / our_n."""
    return 2 * hit * supported / (hit * our_n + supported * gt_n) if hit and supported else 0.0


def judge_side(
    document: Document, name: Literal["label", "prediction"], side: Side, other: Side
) -> list[Judgement]:
    idx = document.id
    return [
        judgement_of((idx, ID, name, path, key, text, True, holder.path, holder.text, None))
        if holder
        else Judgement(idx, ID, name, path, key, text, False)
        for (text, key, path, _, _), holder in zip(side.values, side.holders_in(other), strict=True)
    ]


def figures(scores: Sequence[DocumentScore]) -> Figures:
    recall = ratio(sum(s.hit or 0 for s in scores), sum(s.gt_n or 0 for s in scores))
    precision = ratio(sum(s.supported or 0 for s in scores), sum(s.our_n or 0 for s in scores))
    f1 = recall and precision and 2 * recall * precision / (recall + precision)
    return {
        "recall_macro": _mean(score.recall for score in scores),
        "precision_macro": _mean(score.precision for score in scores),
        "f1_macro": main_figure(scores),
        "recall_pooled": recall,
        "precision_pooled": precision,
        "f1_pooled": f1,
    }


def _mean(column: Iterable[float | None]) -> float | None:
    defined = [figure for figure in column if figure is not None]
    return ratio(math.fsum(defined), len(defined))


def chance(documents: Sequence[Document], predictions: Sequence[Prediction]) -> Figures:
    """The macro F1 when document i is given the prediction of i + 1, i + 2, … in turn."""
    n = len(documents)
    if n < 2:
        return {"f1_chance": None}
    rotations = min(n - 1, max(1, CHANCE_PAIRS // n))
    following = deque((Side(p.values()) for p in predictions[:rotations]), maxlen=rotations)
    total, pairs = 0.0, 0
    for index, document in enumerate(documents):
        following.append(Side(predictions[(index + rotations) % n].values()))
        labels = Side(tree_values(document.labels))
        if gt_n := len(labels.values):
            pairs += rotations
            for other in following:
                if hit := labels.found_in(other):
                    total += _f1(hit, gt_n, other.found_in(labels), len(other.values))
    return {"f1_chance": ratio(total, pairs)}


PROTOCOL = Protocol(
    ID,
    "Each value is found inside one of the other side; keys are ignored.",
    needs="values",
    main="f1_macro",
    count=count,
    figures=figures,
    judge=judge,
    chance=chance,
)

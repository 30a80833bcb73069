"""Set-ups whose score would measure nothing: the two sides do not speak of the same things."""

from collections import Counter
from collections.abc import Sequence

from cord_pipeline.formats.answers.label_keys import LabelKeys
from cord_pipeline.formats.answers.map_suggestions import as_options, suggest_maps
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.keys import fold_key
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.tree import tree_values

_ALMOST_NONE = 0.1
_SAMPLE = 500  # answers; a set-up is broken from the start


def diagnose(
    documents: Sequence[Document], predictions: Sequence[Prediction], *, is_mapped: bool = False
) -> list[str]:
    """Raise InputError for a set-up that is plainly broken. Return advice for a doubtful one.

    The lists are joined. With `is_mapped`, the user has chosen which keys to leave unmapped.
    """
    pairs = list(zip(documents, predictions, strict=True))
    _check_tag_classes(pairs)
    named = [(d, p) for d, p in pairs if p.tree and d.labels][:_SAMPLE]
    expected = Counter(value.key for d, _ in named for value in tree_values(d.labels))
    given = Counter(value.key for _, p in named for value in tree_values(p.tree or {}))
    labels, met = LabelKeys.of_documents(documents), set(map(fold_key, given))
    foreign = [key for key in given if fold_key(key) not in labels.leaves]
    unanswered = [key for key in expected if fold_key(key) not in met]
    if not foreign or not unanswered:
        return []
    maps = suggest_maps([d for d, _ in named], [p for _, p in named], labels)
    advice = f"Their values suggest: {as_options(maps)}" if maps else ""
    shares_nothing = all(
        sum(side[key] for key in lone) >= (1 - _ALMOST_NONE) * side.total()
        for side, lone in ((given, foreign), (expected, unanswered))
    )
    renamed = sum(expected[key] for key in maps.values())
    mostly_renamed = not is_mapped and renamed * 2 > expected.total()
    if not (shares_nothing or mostly_renamed):
        return [f"Some keys of the answers are not the labels'. {advice}"] if maps else []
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

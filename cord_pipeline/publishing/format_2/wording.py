"""The sentences of a disclosure, in English and Korean. The site says them too."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from cord_pipeline.model.selection import Filtered, Grown, Mended, SelectionStep, Stated, Taken
from cord_pipeline.publishing.contents import Language
from cord_pipeline.scoring.protocols.registry import find_protocol


@cache
def load_words(package: str, language: Language) -> dict[str, Any]:
    return tomllib.loads((files(package) / "words" / f"{language}.toml").read_text("utf-8"))


def disclosure_words(language: Language) -> dict[str, Any]:
    return load_words(__package__, language)


def describe_protocol(protocol: str, language: Language) -> str:
    described: dict[str, str] = disclosure_words(language)["protocols"]
    return described.get(protocol) or find_protocol(protocol).description


def describe_figure(figure: str, language: Language) -> str:
    """`f1_macro` as `F1, macro`."""
    names = disclosure_words(language)["figures"]
    return ", ".join(names.get(part, part) for part in figure.rsplit("_", 1))


def describe_selection(selection: Iterable[SelectionStep], language: Language) -> str:
    """Say how a sample was made, step by step."""
    return "; ".join(_describe_step(step, language) for step in selection)


def describe_started_from(started_from: Mapping[str, int], language: Language) -> str:
    """Say whose answers the labels started from."""
    words = disclosure_words(language)
    systems = (words["started_from_count"].format(*count) for count in started_from.items())
    return str(words["started_from"].format(systems=", ".join(systems)))


def _describe_step(step: SelectionStep, language: Language) -> str:
    words: dict[str, str] = disclosure_words(language)["selection_steps"]
    match step:
        case Taken():
            name = ("all" if step.first is None else "first") + ("_of_split" if step.split else "")
            return words[name].format(first=step.first, split=step.split)
        case Filtered():
            rules = (f"{name}={words['or'].join(texts)}" for name, texts in step.slices.items())
            return words["filtered"].format(rule=words["and"].join(rules))
        case Grown():
            drawn_from = describe_selection(step.selection, language)
            return words["grown"].format(**vars(step), drawn_from=drawn_from)
        case Mended():
            name = "mended_one" if len(step.changes) == 1 else "mended"
            return words[name].format(count=len(step.changes), base=step.base)
        case Stated():
            return step.text

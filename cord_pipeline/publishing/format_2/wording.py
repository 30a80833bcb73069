"""The sentences of a disclosure, in English and Korean. The site says them too."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from cord_pipeline.publishing.contents import Language
from cord_pipeline.scoring.protocols.registry import find_protocol

_LONGEST_TRANSLATED = 2000  # characters; this bounds the depth of quoted selections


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


def describe_selection(selection: str, language: Language) -> str:
    """Translated where freezing wrote it; a publisher's own words stay as they are."""
    for pattern, translation in disclosure_words(language)["selections"].items():
        if len(selection) <= _LONGEST_TRANSLATED and (found := re.fullmatch(pattern, selection)):
            # A grown or mended version quotes the selection that it was made from.
            parts = (describe_selection(part, language) for part in found.groups())
            return str(translation).format(*parts)
    return selection

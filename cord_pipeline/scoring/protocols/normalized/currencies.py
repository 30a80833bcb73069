"""The currencies that a mark or code beside an amount can mean."""

import re
import tomllib
from functools import cache
from pathlib import Path


def split_currencies(text: str) -> tuple[str, list[frozenset[str]]]:
    """Takes the marks out of folded text. Returns the rest, and each mark's currency codes."""
    pattern, codes = _marks()
    return pattern.sub("", text), [codes[mark] for mark in pattern.findall(text)]


@cache
def _marks() -> tuple[re.Pattern[str], dict[str, frozenset[str]]]:
    # A file and not Babel itself, whose next release would change a released protocol.
    table = tomllib.loads(Path(__file__).with_name("currencies.toml").read_text("utf-8"))
    codes: dict[str, frozenset[str]] = {}
    for section in table.values():
        for code, marks in section.items():
            for mark in marks.split():
                codes[mark] = codes.get(mark, frozenset()) | {code}
    codes |= dict.fromkeys(("dollar", "dollars", "peso", "pesos"), codes["$"])
    # Whole words only, so that `rsx` is not `rs` and `x`.
    letter = "[a-z\u0430-\u044f]"
    longest_first = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
    edge = f"(?:(?<!{letter})|(?!{letter}))"
    return re.compile(rf"{edge}({longest_first}){edge}\.?"), codes

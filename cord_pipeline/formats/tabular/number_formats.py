"""A spreadsheet's number as its cell shows it: 42 under `00000` is `00042`."""

import re
from decimal import Decimal

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)', re.DOTALL)
_DIGITS = ("0", "#", "?")
_MAX_FORMAT = 255  # Excel's own limit


def show_number(number: float, number_format: str) -> str:
    """With the format's zeros, grouping and signs, but never rounded: a label loses no digit."""
    value = Decimal(number if isinstance(number, int) else f"{number:.15g}")
    sections = _sections(number_format[:_MAX_FORMAT])
    has_own_sign = value < 0 and len(sections) > 1
    section = sections[1] if has_own_sign else sections[0]
    codes = [code for code, _ in section]
    places = [index for index, code in enumerate(codes) if code in _DIGITS]
    if not places or not value.is_finite() or {"E", "e", "/"} & set(codes):
        return f"{value:f}"
    before, after = _literal(section[: places[0]]), _literal(section[places[-1] + 1 :])
    if has_own_sign and {"-", "("} & set(before + after):
        value = -value
    if "%" in codes:
        value = (value * 100).normalize()
    point = codes.index(".") if "." in codes else places[-1] + 1
    whole, _, fraction = f"{abs(value):f}".partition(".")
    whole = _fill(whole, section[places[0] : point])
    fraction = fraction.ljust(codes[point:].count("0"), "0")
    return f"{'-' * (value < 0)}{before}{whole}{'.' * bool(fraction)}{fraction}{after}"


def _sections(number_format: str) -> list[list[tuple[str, str]]]:
    """For positive numbers, then negative ones: each token's code and its literal text."""
    sections: list[list[tuple[str, str]]] = [[]]
    for quoted, escaped, currency, code in _TOKEN.findall(number_format):
        if code == ";":
            sections.append([])
        else:
            literal = "" if code in (*_DIGITS, ",", ".", "@") else code
            sections[-1].append((code, quoted or escaped or currency or literal))
    return sections


def _literal(tokens: list[tuple[str, str]]) -> str:
    return "".join(text for _, text in tokens)


def _fill(digits: str, tokens: list[tuple[str, str]]) -> str:
    codes = [code for code, _ in tokens]
    if "," in codes:
        return f"{int(digits):,}"
    left, shown = list(digits.zfill(codes.count("0"))), []
    for code, text in reversed(tokens):  # from the right, for patterns such as 000-0000
        if left:
            shown.append(left.pop() if code in _DIGITS else text)
    return "".join(left + shown[::-1])

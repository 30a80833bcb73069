"""What a user may say about the layout of a system's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from cord_pipeline.model.errors import InputError


@dataclass(frozen=True)
class ReadingOptions:
    """The options of every place that reads answers, under their names in a config."""

    answer_key: str | None = None  # dotted, where a wrapper holds the answer; `.` for no wrapper
    id_key: str | None = None  # dotted, or a table's column
    map: Mapping[str, str] = field(default_factory=dict, hash=False)  # dotted keys, to the labels'
    ignore_unknown: bool = False  # pass over answers whose id no document has

    def __post_init__(self) -> None:
        if not isinstance(self.map, Mapping):
            raise InputError('map must be a mapping, such as {"VendorName": "seller"}.')
        for source, target in self.map.items():
            if not all(isinstance(key, str) and key.strip(".") for key in (source, target)):
                raise InputError(
                    f"The map from '{source}' to '{target}' needs a key on each side, as in "
                    "VendorName=seller."
                )

    def given(self) -> dict[str, Any]:
        """Return the options that are set, as JSON holds them."""
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: dict(v) if name == "map" else v for name, v in values.items() if v}

    def over(self, defaults: "ReadingOptions") -> "ReadingOptions":
        """Return these options, with `defaults` for those that are not set. Maps add up."""
        return replace(defaults, **{**self.given(), "map": {**defaults.map, **self.map}})


OPTION_NAMES = tuple(option.name for option in fields(ReadingOptions))

AS_FOUND = ReadingOptions()
"""No option: the layout is told from the answers and the labels."""

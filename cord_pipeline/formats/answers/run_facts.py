"""Time, tokens, cost and errors, from the keys that a wrapper has beside the answer."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cord_pipeline.formats.records.parts import read_number
from cord_pipeline.formats.vendors.usage import read_usage
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.keys import fold_key

_TIMES = ("time", "latency", "duration", "elapsed", "elapsedtime", "processingtime", "runtime")
_UNITS = {"": 1, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1000, "millis": 1000}
_SECONDS = {"seconds": 1} | {time + unit: per for time in _TIMES for unit, per in _UNITS.items()}
_COSTS = ("cost", "costusd", "totalcost", "totalcostusd")
_ERRORS = ("error", "errormessage", "exception")
_STATUSES = ("status", "success", "ok")
_FAILED = ("error", "failed", "failure", "timeout", "false")
_USAGES = ("usage", "usagemetadata", "tokenusage")
_TOKENS = ("prompttokens", "completiontokens", "totaltokens")
_ABOUT_THE_RUN = ("meta", "metadata", "metrics", "stats")
_MAX_SECONDS = 1e6  # more is a time of day

RUN_KEYS = frozenset(
    {*_SECONDS, *_COSTS, *_ERRORS, *_STATUSES, *_USAGES, *_TOKENS, *_ABOUT_THE_RUN, "errors"}
)
"""The folded keys that say how a run went."""


def read_run_facts(wrapper: Mapping[Any, Any], *, has_answer: bool) -> dict[str, Any]:
    """Return what the wrapper says, under a record's keys. What is no number is passed over."""
    named = {fold_key(str(key)): value for key, value in wrapper.items()}
    about = [named[key] for key in _ABOUT_THE_RUN if isinstance(named.get(key), Mapping)]
    facts: dict[str, Any] = {}
    for source in (*about, wrapper):
        facts |= _measures(source)
    error = next((named[key] for key in _ERRORS if named.get(key)), None)
    if not has_answer:
        error = error or named.get("errors")
        if not error and any(str(named.get(key)).lower() in _FAILED for key in _STATUSES):
            error = named.get("message") or named.get("detail") or True
    return facts | ({"err": error} if error else {})


def _measures(source: Mapping[Any, Any]) -> dict[str, Any]:
    measures: dict[str, Any] = {}
    for written, value in source.items():
        key = fold_key(str(written))
        with suppress(InputError):
            if key in _USAGES and isinstance(value, Mapping):
                measures |= _measures(value)
            elif key in _SECONDS or key in _COSTS:
                amount = read_number(value, key)
                if amount is not None and key in _COSTS and amount >= 0:
                    measures["cost"] = amount
                elif amount is not None and 0 <= amount / _SECONDS.get(key, 1) < _MAX_SECONDS:
                    measures["sec"] = amount / _SECONDS[key]
    with suppress(InputError):
        measures |= read_usage(source)
    return measures

"""Token counts, as OpenAI, Anthropic and Gemini name them."""

from cord_pipeline.formats.vendors.layout import Record, number, part


def read_usage(usage: object) -> Record:
    """Count all input, cached or not, and all output, reasoning included."""

    def total(*names: str) -> int | None:
        given = [name for name in names if part(usage, name) is not None]
        return int(sum(number(usage, name) for name in given)) if given else None

    # Anthropic counts cached input apart, and Gemini its thoughts.
    apart = total("cache_read_input_tokens", "cache_creation_input_tokens") or 0
    thoughts = total("thoughtsTokenCount") or 0
    read = _first(total("input_tokens"), total("prompt_tokens"), total("promptTokenCount"))
    written = _first(
        total("output_tokens"), total("completion_tokens"), total("candidatesTokenCount")
    )
    counts = {
        "input_tokens": None if read is None else read + apart,
        "output_tokens": None if written is None else written + thoughts,
        "cached_tokens": _first(
            total("cache_read_input_tokens", "cachedContentTokenCount"),
            part(usage, "input_tokens_details", "cached_tokens"),
            part(usage, "prompt_tokens_details", "cached_tokens"),
        ),
    }
    return {name: count for name, count in counts.items() if count is not None}


def _first(*counts: int | None) -> int | None:
    return next((count for count in counts if count is not None), None)

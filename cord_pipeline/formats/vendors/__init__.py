"""The layouts of other makers' services and tools, one module a maker."""

from cord_pipeline.formats.vendors import (
    anthropic,
    azure,
    docile,
    document_ai,
    gemini,
    label_studio,
    openai,
    textract,
)
from cord_pipeline.formats.vendors.layout import LayoutError, Vendor

__all__ = ["VENDORS", "LayoutError", "Vendor", "recognise"]

VENDORS: tuple[Vendor, ...] = (
    openai.BATCH,
    openai.RESPONSE,
    anthropic.BATCH,
    anthropic.RESPONSE,
    gemini.BATCH,
    gemini.RESPONSE,
    textract.RESPONSE,
    azure.RESPONSE,
    document_ai.RESPONSE,
    label_studio.PREDICTIONS,
    label_studio.ANNOTATIONS,
    label_studio.TABLE,
    docile.PREDICTIONS,
    docile.ANNOTATIONS,
)
_TELLING_KEYS = frozenset(key for vendor in VENDORS for key in vendor.telling_keys)


def recognise(content: object, *, as_labels: bool = False) -> Vendor | None:
    """Return the layout that an object or a list has, if it is one of these."""
    first = content[0] if type(content) is list and content else content
    # Nearly every tree is ruled out by this one look at its keys.
    if not hasattr(first, "keys") or _TELLING_KEYS.isdisjoint(first.keys()):
        return None
    vendors = (vendor for vendor in VENDORS if vendor.is_labels or not as_labels)
    return next((vendor for vendor in vendors if vendor.recognises(content)), None)

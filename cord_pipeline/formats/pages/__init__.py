"""A document's own file: its pages, its text layer and what it hides."""

from typing import Any

__all__ = ["PDF_DPI", "load_page"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that reading a text layer needs no Pillow.
    if name not in __all__:
        raise AttributeError(name)
    from cord_pipeline.formats.pages import images

    return getattr(images, name)

"""What a benchmark or a system may be called."""

import re

from cord_pipeline.model.errors import InputError

_NAME = re.compile(r"\w([\w.+=, -]{0,62}[\w+])?")


def check_name(name: str, what: str) -> str:
    """Names become partition keys and folders, so they are held to what is safe in both."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a {what}. Use up to 64 letters and digits of any script, "
            "with spaces or any of _ . + = , - between them."
        )
    return name

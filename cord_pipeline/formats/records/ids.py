"""Which key or column names the document, where it is not `id`, `idx` or `file_name`."""

import re
from collections.abc import Iterable, Mapping

from cord_pipeline.formats.records.record import has_id
from cord_pipeline.formats.vendors import recognise
from cord_pipeline.model.keys import fold_key

_LIKE_AN_ID = re.compile(r"(doc|document|file|image|img|sample|custom)idx?")
_LIKE_A_FILE = re.compile(
    r"(source|input)?(file|image|img|pdf|doc|document|scan)(file)?(name|path)?|path"
)


def usual_id_key(keys: Iterable[object]) -> tuple[str, str] | None:
    """Return a key such as `doc_id` or `image_path`, and whether it is `id` or `file_name`."""
    names = [key for key in keys if isinstance(key, str)]
    for pattern, meant in ((_LIKE_AN_ID, "id"), (_LIKE_A_FILE, "file_name")):
        for name in names:
            if pattern.fullmatch(fold_key(name)):
                return name, meant
    return None


def with_usual_id(record: Mapping[str, object]) -> Mapping[str, object]:
    """Rename the key that stands for a record's id, if it has none of its own."""
    if has_id(record):
        return record
    found = usual_id_key(key for key, value in record.items() if isinstance(value, str | int))
    if found is None:
        return record
    return {found[1] if key == found[0] else key: value for key, value in record.items()}


def batch_id(content: object) -> object:
    """Return the id that a line of a provider's batch gives its document."""
    vendor = recognise(content)
    return vendor.document_id(content) if vendor and vendor.document_id else None


def names_document(content: object, id_key: str | None = None) -> bool:
    """Tell whether an object is one document's record, as against several by their ids."""
    if not isinstance(content, Mapping):
        return False
    if has_id(content) or (id_key and (id_key in content or id_key.split(".")[0] in content)):
        return True
    return batch_id(content) is not None or has_id(with_usual_id(content))

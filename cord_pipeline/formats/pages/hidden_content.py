"""A document without what its pages do not show: attachments, comments and metadata."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PIL import ExifTags, Image

from cord_pipeline.model.errors import InputError

_CATALOG_KEYS = ("/Collection", "/Outlines", "/OpenAction")
_NAME_TREES = ("/EmbeddedFiles", "/JavaScript")
_COMMENT_KEYS = ("/Contents", "/RC", "/Subj", "/T", "/FS")
_ANNOTATIONS_THAT_PRINT_TEXT = ("/Widget", "/FreeText")

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_TEXT = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_JPEG_TEXT = (0xE1, 0xED, 0xFE)  # EXIF and XMP, IPTC, comments
_JPEG_PIXELS = 0xDA


def without_hidden_content(content: bytes) -> bytes:
    """The same pages, text layer and form values. Other types than PDF, PNG and JPEG stay."""
    if content.startswith(_PNG_START):
        return _clean_png(content)
    if content.startswith(b"\xff\xd8\xff"):
        return _clean_jpeg(content)
    if b"%PDF-" in content[:1024] and b"obj" in content:  # without objects it can hide nothing
        return _clean_pdf(content)
    return content


def _clean_pdf(content: bytes) -> bytes:
    """Saving writes only what is still referred to, so earlier revisions go too."""
    import pikepdf

    cleaned = io.BytesIO()
    try:
        with pikepdf.open(io.BytesIO(content), inherit_page_attributes=False) as pdf:
            _clean_catalog(pdf.Root)
            pdf.trailer["/Info"] = pdf.make_indirect(pikepdf.Dictionary())
            for page in pdf.pages:
                _clean_annotations(page.obj)
            for dictionary in list(_dictionaries(list(pdf.objects))):
                _drop_embedded(dictionary)
            pdf.save(cleaned, deterministic_id=True, fix_metadata_version=False)
    except pikepdf.PasswordError as error:
        raise InputError("It is an encrypted PDF. Save a copy without the password.") from error
    except (pikepdf.PdfError, RuntimeError, ValueError, TypeError) as error:
        raise InputError("It is a damaged PDF. Export it again.") from error
    return cleaned.getvalue()


def _clean_catalog(catalog: Any) -> None:
    _drop(catalog, *_CATALOG_KEYS)
    _drop(catalog.get("/Names"), *_NAME_TREES)
    if not catalog.get("/NeedsRendering"):  # or else the XFA data is all that the form has
        _drop(catalog.get("/AcroForm"), "/XFA")


def _clean_annotations(page: Any) -> None:
    from pikepdf import Array, Dictionary, Name

    if not isinstance(page.get("/Annots"), Array):
        return
    kept = []
    for annotation in page.Annots:
        if not isinstance(annotation, Dictionary):
            continue
        if annotation.get("/Subtype") not in _ANNOTATIONS_THAT_PRINT_TEXT:
            _drop(annotation, *_COMMENT_KEYS)
        if annotation.get("/Subtype") == "/FileAttachment":
            annotation.Subtype = Name.Stamp  # its icon is part of the page
            if "/AP" not in annotation:
                continue
        kept.append(annotation)
    page.Annots = Array(kept)


def _drop_embedded(dictionary: Any) -> None:
    """By the entry's shape, because a font or a glyph may be called AF too."""
    from pikepdf import Array, Dictionary, Stream

    files = dictionary.get("/EF")
    if isinstance(files, Dictionary) and any(name in files for name in ("/F", "/UF")):
        _drop(dictionary, *dictionary.keys())  # the file, its name and its description
    if isinstance(dictionary, Stream) and dictionary.get("/Type") == "/EmbeddedFile":
        dictionary.write(b"")
    if isinstance(dictionary.get("/AF"), Array) or dictionary.get("/Type") == "/Catalog":
        _drop(dictionary, "/AF")
    _drop(dictionary, "/Metadata", "/PieceInfo")


def _dictionaries(objects: list[Any]) -> Iterator[Any]:
    """The dictionaries and streams among these objects, and those written inside them."""
    from pikepdf import Array, Dictionary, Stream

    while objects:
        found = objects.pop()
        if isinstance(found, Dictionary | Stream):
            yield found
            inside = [value for _, value in found.items()]
        else:
            inside = list(found) if isinstance(found, Array) else []
        objects += (part for part in inside if not getattr(part, "is_indirect", True))


def _drop(dictionary: Any, *keys: str) -> None:
    from pikepdf import Dictionary, Stream

    if isinstance(dictionary, Dictionary | Stream):
        for key in set(keys) & set(dictionary.keys()):
            del dictionary[key]


def _clean_png(content: bytes) -> bytes:
    kept, start = [_PNG_START], len(_PNG_START)
    while start < len(content):
        end = start + 12 + int.from_bytes(content[start : start + 4])
        name = content[start + 4 : start + 8]
        if name not in _PNG_TEXT:
            kept.append(content[start:end])
        elif name == b"eXIf" and (exif := _orientation_alone(content[start + 8 : end - 4])[6:]):
            kept += [len(exif).to_bytes(4), name, exif, zlib.crc32(name + exif).to_bytes(4)]
        start = end
    return b"".join(kept)


def _clean_jpeg(content: bytes) -> bytes:
    kept, start = [content[:2]], 2
    while start + 4 <= len(content) and content[start] == 0xFF:
        marker = content[start + 1]
        if marker == _JPEG_PIXELS:
            break
        end = start + (1 if marker == 0xFF else 2 + int.from_bytes(content[start + 2 : start + 4]))
        body = content[start + 4 : end]
        if marker not in _JPEG_TEXT:
            kept.append(content[start:end])
        elif body.startswith(b"Exif\0\0") and (exif := _orientation_alone(body)):
            kept += [b"\xff\xe1", (len(exif) + 2).to_bytes(2), exif]
        start = end
    return b"".join([*kept, content[start:]])


def _orientation_alone(exif: bytes) -> bytes:
    """EXIF that says only which way is up; empty where the picture is stored upright."""
    given, kept = Image.Exif(), Image.Exif()
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        given.load(exif)
        if (orientation := given.get(ExifTags.Base.Orientation)) in range(2, 9):
            kept[ExifTags.Base.Orientation] = orientation
            return kept.tobytes()
    return b""

"""Small PDFs with a text layer, and their XML exports, for tests."""


def show(text, x, y):
    """Courier at 12 points, whose letters are 7.2 points wide."""
    return f"BT /F 12 Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET "


def write_text_pdf(path, *pages, page_keys="", font_keys="", trailer_keys="", objects=()):
    """Pages of 288 by 144 points, or 600 by 300 pixels. `objects` are numbered from 4."""
    first = 4 + len(objects)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(pages)))
    held = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding "
        f"{font_keys} >>",
        *objects,
    ]
    for content in pages:
        held += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 288 144] {page_keys} "
            f"/Contents {len(held) + 2} 0 R /Resources << /Font << /F 3 0 R >> >> >>",
            stream(content),
        ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(held) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(held, 1):
        index += f"{len(body):010d} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(held) + 1} /Root 1 0 R {trailer_keys} >>\n"
    path.write_bytes(f"{body}{index}{trailer}startxref\n{len(body)}\n%%EOF\n".encode())
    return path


def stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def export(*pages, doctype='<!DOCTYPE pdf2xml SYSTEM "pdf2xml.dtd">', encoding="UTF-8"):
    """One run of text a page, at (50, 25) to (300, 50) of 600 by 300 pixels."""
    body = "".join(
        f'<page number="{number}" top="0" left="0" height="216" width="432">\n'
        f'<text top="18" left="36" width="180" height="18" font="0">{text}</text>\n</page>\n'
        for number, text in enumerate(pages, 1)
    )
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{doctype}\n<pdf2xml>\n{body}</pdf2xml>\n'

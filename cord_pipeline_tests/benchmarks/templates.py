"""Generated invoices of one template, and the ways in which copies of them get changed."""

import io

from PIL import Image, ImageDraw, ImageFont

LINES = [
    "Acme Office Supplies Ltd, 14 Harbour Road, Bristol",
    "Invoice number {number}",
    "Date {date}",
    "Customer: Northwind Traders, account 5512",
    "Copier paper, 80 g, 20 reams",
    "Toner cartridge, black, 2 pieces",
    "Delivery within 3 working days",
    "Total due {total}",
    "Please pay within 30 days. Thank you for your order.",
]


def invoice_lines(number="471103", date="2024-03-05", total="1,283.50"):
    return [line.format(number=number, date=date, total=total) for line in LINES]


def draw(lines, size=20, page=(827, 1169)):
    image = Image.new("RGB", page, "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    pen.rectangle((40, 30, 200, 90), fill="navy")
    for row, line in enumerate(lines):
        pen.text((50, 130 + row * size * 2.5), line, fill="black", font=font)
    return image


def draw_till_roll(number="471103", date="2024-03-05", total="1,283.50"):
    """A receipt of one shop, with its values on the right."""
    rows = [("CORNER MARKET", ""), ("14 Harbour Road, Bristol", ""), ("Receipt", number)]
    rows += [("Date", date), ("Coffee beans 1 kg", "18.90"), ("Rye bread", "3.20")]
    rows += [("Espresso machine", "749.00"), ("TOTAL", total), ("Thank you, come again", "")]
    image = Image.new("RGB", (400, 560), "#f6f3ea")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(19)
    for row, (caption, value) in enumerate(rows):
        pen.text((45, 70 + row * 46), caption, fill="#333", font=font)
        pen.text((355, 70 + row * 46), value, fill="#333", font=font, anchor="ra")
    return image


def halved(image, resample=Image.Resampling.LANCZOS, quality=70):
    smaller = image.convert("RGB").resize((image.width // 2, image.height // 2), resample)
    return reencoded(smaller, quality)


def reencoded(image, quality=70):
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, "JPEG", quality=quality)
    return Image.open(encoded)


def write_pdf(path, *pages, hidden=""):
    """A PDF with a text layer, from the lines of each page. `hidden` is unseen, like OCR's."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for index, lines in enumerate(pages):
        shown = " ".join(f"({line})'" for line in lines)
        text = f"BT/F1 11 Tf 28 TL 40 400 Td {shown} 3 Tr ({hidden})' ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 420 440]"
            f"/Resources<</Font<</F1 3 0 R>>>>/Contents {5 + 2 * index} 0 R>>",
            f"<</Length {len(text)}>>stream\n{text}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(body + table + trailer, encoding="ascii")
    return path

import random
import shutil
import subprocess

import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

from cord_pipeline.benchmarks.leaks import index
from cord_pipeline.benchmarks.leaks.check import search_training_set
from cord_pipeline.benchmarks.leaks.duplicates import find_duplicates
from cord_pipeline.benchmarks.leaks.search import find_leaks, frozen_documents
from cord_pipeline.formats.labels import read_labels
from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.model.documents import Document
from cord_pipeline_tests.benchmarks.edits import EDITS
from cord_pipeline_tests.benchmarks.templates import (
    draw,
    draw_till_roll,
    halved,
    invoice_lines,
    reencoded,
    write_pdf,
)
from cord_pipeline_tests.homes import frozen

TERMS = [f"Clause {number}: goods stay ours until they are paid in full." for number in range(9)]
SIBLINGS = [
    invoice_lines(number="471108"),
    invoice_lines(total="1,283.60"),
    invoice_lines(number="471130"),
    invoice_lines("471104", "2024-03-06", "1,288.50"),
]
CHANGES = {
    "reencoded": reencoded,
    "nearest": lambda image: halved(image, Image.Resampling.NEAREST),
    "reduced": lambda image: reencoded(image.reduce(2)),
    "turned": lambda image: halved(image).rotate(90, expand=True),
    "squared": lambda image: image.resize((640, 640)),
    "darker": lambda image: halved(ImageEnhance.Brightness(image).enhance(0.8)),
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on the PATH")


def hold(home, *files, labels=None):
    own = labels or {"total": "1283.50"}
    frozen(home, "held", [{"id": f.stem, "file_name": f.name, "labels": own} for f in files])


def found(home, *files):
    return [(leak.candidate.stem, leak.id, leak.how) for leak in find_leaks(home, files).leaks]


def saved(image, path, **options):
    image.save(path, **options)
    return path


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_copy_is_found_and_its_templates_other_documents_are_not(home, tmp_path, name):
    hold(home, saved(draw(invoice_lines()), tmp_path / "own.png"))
    files = [
        saved(CHANGES[name](draw(lines)), tmp_path / f"{number}.png")
        for number, lines in enumerate([invoice_lines(), *SIBLINGS[:2]])
    ]
    assert found(home, *files) == [("0", "own", "pixels")]


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_receipt_is_found_and_the_shops_next_one_is_not(home, tmp_path, name):
    hold(home, saved(draw_till_roll(), tmp_path / "own.png"))
    pages = {"copy": draw_till_roll(), "next": draw_till_roll("471104", total="1,288.50")}
    files = [
        saved(EDITS[name](page, random.Random(1)), tmp_path / f"{stem}.png")
        for stem, page in pages.items()
    ]
    assert [leak[:2] for leak in found(home, *files)] == [("copy", "own")]


def test_a_sticker_over_the_text_hides_no_copy(home, tmp_path):
    hold(home, saved(draw_till_roll(), tmp_path / "own.png"))
    copy = draw_till_roll()
    pen = ImageDraw.Draw(copy)
    pen.rectangle((70, 240, 230, 325), "white", "red", 3)
    pen.text((95, 260), "PAID", "red", ImageFont.load_default(40))
    assert found(home, saved(copy, tmp_path / "copy.png")) == [("copy", "own", "pixels")]


def test_forms_filled_in_at_different_places_are_not_taken_for_stamped_copies(home, tmp_path):
    hold(home, saved(draw([*TERMS[:5], "Refund to Anna Berg", ""]), tmp_path / "own.png"))
    other = draw([*TERMS[:5], "", "Charge to Lee Minho"])
    assert found(home, saved(other, tmp_path / "other.png")) == []


def test_a_letterhead_alone_is_no_copy(home, tmp_path):
    hold(home, saved(draw_till_roll(), tmp_path / "own.png"))
    assert found(home, saved(draw_till_roll().crop((0, 0, 400, 150)), tmp_path / "top.png")) == []


def test_comparisons_do_not_grow_with_the_documents_of_a_template(home, tmp_path, monkeypatch):
    chance = random.Random(0)
    pages = [draw_till_roll(str(chance.randrange(10**5, 10**6))) for _ in range(30)]
    hold(home, *(saved(page, tmp_path / f"{number}.png") for number, page in enumerate(pages)))
    aligned, align = [], index.align
    monkeypatch.setattr(index, "align", lambda *two: aligned.append(two) or align(*two))
    copy = saved(EDITS["skewed"](pages[17], chance), tmp_path / "copy.png")
    assert found(home, copy) == [("copy", "17", "pixels")]
    assert len(aligned) < 10


def test_a_training_set_can_be_searched_for_chosen_documents(home, tmp_path):
    pages = {"a": draw_till_roll(), "b": draw_till_roll("582214"), "c": draw_till_roll("690047")}
    hold(home, *(saved(page, tmp_path / f"{stem}.png") for stem, page in pages.items()))
    (tmp_path / "train").mkdir()
    for stem in "ab":
        reencoded(pages[stem]).save(tmp_path / "train" / f"{stem}.jpg")
    pool = {"pool": frozen_documents(home)["held-v1"][1:]}
    assert [leak.id for leak in search_training_set(pool, tmp_path / "train").leaks] == ["b"]


def test_a_copy_is_told_from_frozen_documents_that_differ_in_one_digit(home, tmp_path):
    pages = [draw(invoice_lines(number=f"47110{digit}")) for digit in range(10)]
    hold(home, *(saved(page, tmp_path / f"{number}.png") for number, page in enumerate(pages)))
    assert found(home, saved(halved(pages[8]), tmp_path / "x.png")) == [("x", "8", "pixels")]


def test_a_renamed_copy_is_found_in_every_version_even_if_it_cannot_be_decoded(home, tmp_path):
    (tmp_path / "own.docx").write_bytes(b"opaque")
    (tmp_path / "renamed").write_bytes(b"opaque")
    hold(home, tmp_path / "own.docx")
    hold(home, tmp_path / "own.docx", labels={"total": "mended"})
    leaks = find_leaks(home, [tmp_path / "renamed"]).leaks
    assert [(each.version, each.how) for each in leaks] == [
        ("held-v1", "bytes"),
        ("held-v2", "bytes"),
    ]


def test_a_page_inside_a_longer_file_is_found_and_named(home, tmp_path):
    hold(home, write_pdf(tmp_path / "own.pdf", invoice_lines()))
    batch = write_pdf(tmp_path / "batch.pdf", SIBLINGS[0], TERMS, invoice_lines())
    pages = [draw(TERMS), halved(load_page(tmp_path / "own.pdf"))]
    scan = saved(pages[0], tmp_path / "scan.tiff", save_all=True, append_images=pages[1:])
    others = write_pdf(tmp_path / "others.pdf", *SIBLINGS)
    leaks = find_leaks(home, [batch, scan, others]).leaks
    assert [(e.candidate, e.candidate_page, e.how) for e in leaks] == [
        (batch, 3, "text"),
        (scan, 2, "pixels"),
    ]


def test_one_picture_under_two_text_layers_is_found(home, tmp_path):
    hold(home, write_pdf(tmp_path / "own.pdf", invoice_lines(), hidden="T0tal"))
    again = write_pdf(tmp_path / "again.pdf", invoice_lines(), hidden="Tota1")
    assert found(home, again) == [("again", "own", "pixels")]


def test_an_image_wrapped_in_a_pdf_is_found(home, tmp_path):
    hold(home, saved(draw(invoice_lines()), tmp_path / "own.png"))
    wrapped = saved(draw(invoice_lines()), tmp_path / "wrapped.pdf", resolution=100)
    other = saved(draw(SIBLINGS[3]), tmp_path / "other.pdf", resolution=100)
    assert found(home, wrapped, other) == [("wrapped", "own", "pixels")]


def test_shared_terms_and_blank_pages_are_no_leak_but_a_page_of_totals_is(home, tmp_path):
    totals = [*TERMS[:5], "Amount payable 9,876.54"]
    own = write_pdf(tmp_path / "own.pdf", invoice_lines(), TERMS, [], totals)
    hold(home, own, labels={"total": "9876.54"})
    sibling = write_pdf(tmp_path / "sibling.pdf", SIBLINGS[3], TERMS, [])
    blank = saved(Image.new("RGB", (875, 917), "white"), tmp_path / "blank.png")
    last = write_pdf(tmp_path / "last.pdf", SIBLINGS[3], totals)
    assert found(home, sibling, blank, last) == [("last", "own", "text")]


def test_a_pdf_rendered_at_another_resolution_is_told_from_its_sibling(home, tmp_path):
    hold(home, write_pdf(tmp_path / "own.pdf", invoice_lines()))
    write_pdf(tmp_path / "other.pdf", SIBLINGS[0])
    for name in ("own", "other"):
        with pypdfium2.PdfDocument(tmp_path / f"{name}.pdf") as pdf:
            pdf[0].render(scale=100 / 72).to_pil().save(tmp_path / f"{name}.jpg")
    assert found(home, tmp_path / "own.jpg", tmp_path / "other.jpg") == [("own", "own", "pixels")]


@needs("pdftoppm")
def test_a_page_from_another_renderer_is_found(home, tmp_path):
    hold(home, write_pdf(tmp_path / "own.pdf", invoice_lines()))
    write_pdf(tmp_path / "other.pdf", SIBLINGS[0])
    for name in ("own", "other"):
        command = ["pdftoppm", "-r", "110", "-jpeg", "-singlefile", f"{name}.pdf", name]
        subprocess.run(command, cwd=tmp_path, check=True)
    assert found(home, tmp_path / "own.jpg", tmp_path / "other.jpg") == [("own", "own", "pixels")]


@needs("pdftohtml")
def test_the_xml_export_of_each_real_invoice_is_found(home, tmp_path, invoices):
    frozen(home, "invoices", invoices / "labels.jsonl")
    pdfs = sorted((invoices / "pdf").iterdir())
    for pdf in pdfs:
        subprocess.run(["pdftohtml", "-xml", "-i", "-q", pdf, tmp_path / pdf.stem], check=True)
    twins = ("Facture_FR_BASICWL", "Facture_FR_MINIMUM")
    expected = {(pdf.stem, pdf.stem) for pdf in pdfs} | {twins, twins[::-1]}
    assert {each[:2] for each in found(home, *tmp_path.glob("*.xml"))} == expected


def test_the_only_twins_among_the_real_invoices_are_the_french_pair(invoices):
    pairs = find_duplicates(read_labels(invoices / "labels.jsonl")).pairs
    assert [(a.id, b.id) for a, b in pairs] == [("Facture_FR_BASICWL", "Facture_FR_MINIMUM")]


def test_cords_first_half_is_found_edited_and_its_second_half_is_not(home, tmp_path, cord):
    """A sample; `perf.leak_finding` runs all 93."""
    images = sorted((cord / "images").iterdir(), key=lambda path: int(path.stem))[::9]
    first = [shutil.copy(image, tmp_path / image.name) for image in images if int(image.stem) < 50]
    hold(home, *first)
    chance, edits = random.Random(0), list(EDITS.values())
    copies = [
        saved(edits[(number + 1) % 7](load_page(image), chance), tmp_path / f"{image.stem}.bmp")
        for number, image in enumerate(images)
    ]
    assert [leak[:2] for leak in found(home, *copies)] == [(f.stem, f.stem) for f in first]


def test_duplicates_follow_their_first_copy_within_one_input_path(tmp_path):
    own = saved(draw(invoice_lines()), tmp_path / "own.png")
    documents = [
        Document("a", {}, "ocr", source=own),
        Document("a", {}, "xml", source=own),
        Document("sibling", {}, "ocr", source=saved(draw(SIBLINGS[0]), tmp_path / "sibling.png")),
        Document("small", {}, "ocr", source=saved(halved(load_page(own)), tmp_path / "small.png")),
        Document("again", {}, "ocr", source=own),
        Document("absent", {}, "ocr", source=tmp_path / "absent.png"),
        Document("bare", {}, "ocr"),
    ]
    assert [(a.id, b.id) for a, b in find_duplicates(documents).pairs] == [
        ("a", "small"),
        ("a", "again"),
    ]


def test_many_copies_of_one_picture_cost_one_comparison_each(tmp_path, monkeypatch):
    compared, compare = [], index.compare_pages
    monkeypatch.setattr(index, "compare_pages", lambda *two: compared.append(two) or compare(*two))
    picture = saved(draw(invoice_lines()), tmp_path / "own.png").read_bytes()
    documents = [Document(str(n), {}, source=tmp_path / f"{n}.png") for n in range(8)]
    for each in documents:
        each.source.write_bytes(picture + each.id.encode())
    assert [(a.id, b.id) for a, b in find_duplicates(documents).pairs] == [
        ("0", n) for n in "1234567"
    ]
    assert len(compared) == 8


def test_a_damaged_cache_is_made_again(home, tmp_path):
    hold(home, saved(draw(invoice_lines()), tmp_path / "own.png"))
    copy = saved(halved(draw(invoice_lines())), tmp_path / "copy.png")
    assert found(home, copy) == found(home, copy) == [("copy", "own", "pixels")]
    for kept in home.cache.rglob("*.npz"):
        kept.write_bytes(kept.read_bytes()[:100])
    assert found(home, copy) == [("copy", "own", "pixels")]


@pytest.mark.parametrize("size", [(1, 1), (2, 1), (3, 400), (12, 12)])
def test_tiny_images_do_no_harm(tmp_path, size):
    tiny = Image.linear_gradient("L").rotate(45).resize(size)
    documents = [
        Document(suffix, {}, source=saved(tiny, tmp_path / f"tiny.{suffix}"))
        for suffix in ("png", "bmp")
    ]
    assert find_duplicates(documents) == ([], [])  # they hold no print

from PIL import Image

from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.model.tree import listed_tree
from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.tokens.fields import merge_tags
from cord_pipeline.systems.words import read_words
from examples.two_rounds.invoices import (
    KEYS,
    TAGS,
    make_invoices,
    tag_words,
    write_pdf,
    write_scan,
)


def test_the_tagged_words_of_each_pdf_spell_its_labels(tmp_path):
    task = Task("1", None, keys=tuple(key.replace("items.", "items[].") for key in KEYS))
    invoices = list(make_invoices((1, 2), 2, "test"))
    assert len(invoices) == 16
    for invoice in invoices:
        words = read_words(write_pdf(invoice, tmp_path), "xml")
        tags = tag_words(invoice, words)
        assert set(tags) <= set(TAGS)
        assert merge_tags(task, words, tags).tree == listed_tree(invoice.labels)


def test_the_second_round_has_only_new_issuers_in_both_languages():
    first, second = ([i.slices for i in make_invoices((n,), 1, "training")] for n in (1, 2))
    assert not {each["issuer"] for each in first} & {each["issuer"] for each in second}
    for slices in (first, second):
        assert {each["language"] for each in slices} == {"en", "es"}


def test_no_benchmark_invoice_is_trained_on():
    training, benchmark = (
        {invoice.labels["number"] for invoice in make_invoices((1, 2), 16, purpose)}
        for purpose in ("training", "benchmark")
    )
    assert not training & benchmark


def test_files_are_the_same_each_time_and_a_scan_has_the_pages_size(tmp_path):
    pdfs = [write_pdf(next(make_invoices((1,), 1, "test")), tmp_path / name) for name in "ab"]
    scans = [write_scan(pdf) for pdf in pdfs]
    for first, second in (pdfs, scans):
        assert first.read_bytes() == second.read_bytes()
    with Image.open(scans[0]) as scan:
        assert scan.size == load_page(pdfs[0]).size

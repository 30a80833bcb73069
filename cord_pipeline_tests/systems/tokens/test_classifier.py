"""Real checkpoints, tiny and random, against Transformers' own calls on the same words."""

import json
import string
from dataclasses import replace
from pathlib import Path

import pytest

from cord_pipeline.formats.config import Config
from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Word
from cord_pipeline.systems.config import find_system
from cord_pipeline.systems.interface import SystemUnavailable, Task
from cord_pipeline.systems.runner.feeding import run_system
from cord_pipeline.systems.tokens import classifier as token_classifier
from cord_pipeline.systems.tokens.classifier import KIND
from cord_pipeline.systems.words import read_words
from cord_pipeline_tests.formats.pages.text_pdfs import export, show, write_text_pdf

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TAGS = ["O", "B-total", "I-total", "B-items.name", "I-items.name"]
PAGE = show("tea and pie", 24, 100) + show("total 1250", 150, 100)
LAYOUT_V3 = {"coordinate_size": 4, "shape_size": 4, "input_size": 32}


def make_tokenizer(name):
    letters = string.ascii_lowercase + string.digits + "[]"
    if name in ("Bert", "LayoutLMv2"):
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
        tokens += [f"##{letter}" for letter in letters]
        options = {}
    else:
        tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *letters]
        options = {"merges": [], "add_prefix_space": True}
    vocabulary = {token: number for number, token in enumerate(tokens)}
    return getattr(transformers, f"{name}Tokenizer")(vocab=vocabulary, **options)


def save_checkpoint(folder, family="Bert", tokenizer_name="Bert", **options):
    torch.manual_seed(0)
    tokenizer = make_tokenizer(tokenizer_name)
    settings = {
        "vocab_size": len(tokenizer),
        "pad_token_id": tokenizer.pad_token_id,
        "hidden_size": 24,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "intermediate_size": 8,
        "initializer_range": 0.3,
        "id2label": dict(enumerate(TAGS)),
    }
    config = getattr(transformers, f"{family}Config")(**settings | options)
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def read(checkpoint, file, run=None, **settings):
    reader = KIND.open(KIND.settings(str(checkpoint), **settings), Path())
    return reader.read(Task("1", file, "xml", run=run or RunConfig()))


def write_export(folder, *pages):
    (folder / "a.xml").write_text(export(*pages), encoding="utf-8")
    return folder / "a.xml"


def assert_tagged_as(answer, model, encoding, **inputs):
    owners = encoding.word_ids()
    firsts = [owners.index(number) for number in range(len(answer.words))]
    with torch.no_grad():
        probabilities, indexes = model(**encoding, **inputs).logits[0, firsts].softmax(-1).max(-1)
    assert list(answer.tags) == [TAGS[index] for index in indexes]
    assert [w.confidence for w in answer.words] == pytest.approx(probabilities.tolist(), abs=1e-4)


def thousandths(words, by_segment):
    """The page has two segments, of three words and of two."""
    boxes, sides = [word.box for word in words], (600, 300, 600, 300)
    if by_segment:
        boxes = [(*boxes[0][:2], *boxes[2][2:])] * 3 + [(*boxes[3][:2], *boxes[4][2:])] * 2
    return [[int(1000 * e / s) for e, s in zip(box, sides, strict=True)] for box in boxes]


@pytest.fixture
def pdf(tmp_path):
    return write_text_pdf(tmp_path / "a.pdf", PAGE)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "모델 'one'"


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_a_word_takes_the_tag_and_probability_of_its_first_token(folder, pdf, family):
    model, tokenizer = save_checkpoint(folder, family, family)
    words = ["tea", "and", "pie", "total", "1250"]
    encoding = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    answer = read(folder, pdf)
    assert [word.text for word in answer.words] == words
    assert_tagged_as(answer, model, encoding)


@pytest.mark.parametrize(
    ("family", "saved", "peer", "options"),
    [
        ("LayoutLM", "Bert", "LayoutLMv2", {}),
        ("LayoutLM", "LayoutLMv2", "LayoutLMv2", {}),
        ("Lilt", "LayoutLMv3", "LayoutLMv3", {}),
        ("LayoutLMv3", "LayoutLMv3", "LayoutLMv3", LAYOUT_V3 | {"visual_embed": False}),
    ],
)
def test_layout_models_get_boxes_in_thousandths(folder, pdf, family, saved, peer, options):
    model, _ = save_checkpoint(folder, family, saved, **options)
    words = read_words(pdf, "xml")
    usual = "word" if family == "LayoutLM" else "segment"
    for boxes in (None, "word", "segment"):
        expected = thousandths(words, by_segment=(boxes or usual) == "segment")
        encoding = make_tokenizer(peer)(
            [w.text for w in words], boxes=expected, return_tensors="pt"
        )
        assert_tagged_as(read(folder, pdf, boxes=boxes), model, encoding)


def test_layoutlmv3_sees_the_page_unless_told_otherwise(folder, pdf, tmp_path):
    model, tokenizer = save_checkpoint(folder, "LayoutLMv3", "LayoutLMv3", **LAYOUT_V3)
    words = read_words(pdf, "xml")
    encoding = tokenizer(
        [w.text for w in words], boxes=thousandths(words, by_segment=True), return_tensors="pt"
    )
    processor = transformers.LayoutLMv3ImageProcessorPil(apply_ocr=False, size=32)
    pixels = processor(load_page(pdf), return_tensors="pt")
    assert_tagged_as(read(folder, pdf), model, encoding, **pixels)
    assert_tagged_as(read(folder, pdf, page_image=False), model, encoding)
    with pytest.raises(InputError, match="page_image = false"):
        read(folder, write_export(tmp_path, "tea"))


@pytest.mark.parametrize(
    ("family", "positions", "run"),
    [
        ("Bert", 6, RunConfig()),
        ("Bert", 6, RunConfig(cap=4, overlap=1, max_seq_len=4)),
        ("Roberta", 12, RunConfig()),  # two tokens a word, and positions that start at 2
    ],
)
def test_six_words_get_six_tags_from_a_model_that_holds_four(tmp_path, family, positions, run):
    save_checkpoint(tmp_path, family, family, max_position_embeddings=positions)
    answer = read(tmp_path, write_export(tmp_path, "a b c d e f"), run)
    assert [word.text for word in answer.words] == list("abcdef")
    assert len(answer.tags) == 6


def test_the_frozen_windows_decide_what_the_model_sees(folder, tmp_path):
    save_checkpoint(folder)

    def confidences(*pages, run=None):
        return [w.confidence for w in read(folder, write_export(tmp_path, *pages), run).words]

    halves = confidences("a b", "c d")
    assert confidences("a b c d", run=RunConfig(cap=2, overlap=0)) == halves
    assert confidences("a b c d", run=RunConfig(overlap=0, max_seq_len=2)) == halves
    assert confidences("a b c d") != halves


def test_no_odd_word_is_lost_even_if_the_tokenizer_was_saved_truncating(folder, tmp_path):
    _, tokenizer = save_checkpoint(folder, max_position_embeddings=8)
    tokenizer("a b c", truncation=True, padding="max_length", max_length=4)
    tokenizer.save_pretrained(folder)
    words = ["a", "x" * 90, "\u200b", "[SEP]", "합계", "z"]
    answer = read(folder, write_export(tmp_path, " ".join(words)))
    assert [word.text for word in answer.words] == words
    assert len(answer.tags) == len(words)


def test_a_words_confidence_is_the_lower_of_ocrs_and_the_models(folder, pdf, monkeypatch):
    save_checkpoint(folder)
    (page,) = token_classifier.read_input(pdf, "xml")
    tagging = [word.confidence for word in read(folder, pdf).words]
    doubted = [Word(w.text, 1.0 if n else 0.01, w.box) for n, w in enumerate(page.words)]
    monkeypatch.setattr(token_classifier, "read_input", lambda *_: [page._replace(words=doubted)])
    assert [word.confidence for word in read(folder, pdf).words] == [0.01, *tagging[1:]]


def test_a_checkpoints_own_code_is_never_run(folder, pdf):
    save_checkpoint(folder)
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    with pytest.raises(SystemUnavailable, match="code of its own"):
        read(folder, pdf)
    assert not (folder / "ran").exists()


def test_a_model_without_a_trained_head_stops_the_run(folder, pdf):
    model, _ = save_checkpoint(folder)
    model.base_model.save_pretrained(folder)
    with pytest.raises(SystemUnavailable, match=r"no weights for classifier\.bias"):
        read(folder, pdf)


def test_a_model_without_tag_names_stops_the_run(folder, pdf):
    save_checkpoint(folder, id2label={0: "LABEL_0", 1: "LABEL_1"})
    with pytest.raises(SystemUnavailable, match="does not name its tags"):
        read(folder, pdf)


def test_a_model_without_its_tokenizer_stops_the_run(folder, pdf):
    save_checkpoint(folder)
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(SystemUnavailable, match="tokenizer"):
        read(folder, pdf)


def test_damaged_weights_stop_the_run(folder, pdf):
    save_checkpoint(folder)
    (folder / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(SystemUnavailable, match="cannot be loaded"):
        read(folder, pdf)


def test_a_model_that_takes_boxes_in_another_form_stops_the_run(folder, pdf):
    save_checkpoint(folder, "Bros", hidden_size=64)
    with pytest.raises(SystemUnavailable, match="boxes in another form"):
        read(folder, pdf)


def test_a_diverged_model_fails_instead_of_giving_nan(folder, pdf):
    model, _ = save_checkpoint(folder)
    model.classifier.bias.data.fill_(float("nan"))
    model.save_pretrained(folder)
    with pytest.raises(InputError, match="not a number"):
        read(folder, pdf)


def test_the_runner_runs_a_configured_checkpoint(folder, pdf, tmp_path):
    save_checkpoint(folder)
    table = {"kind": "token-classifier", "checkpoint": folder.name}
    system = find_system(Config(tmp_path / "config.toml", {"systems": {"mine": table}}), "mine")
    blank = write_text_pdf(tmp_path / "blank.pdf", "")
    answers = []
    run_system(system, [Task("1", pdf, "xml"), Task("2", blank, "xml")], answers.append)
    tagged, failed = sorted(answers, key=lambda answer: answer.id)
    assert replace(tagged, sec=None) == read(folder, pdf)
    assert "has no text layer" in failed.err


def test_a_real_checkpoint_is_loaded_from_the_hub_by_name(tmp_path):
    name = "dslim/distilbert-NER"
    try:
        identity = KIND.identity(KIND.settings(name), tmp_path)
    except SystemUnavailable:
        pytest.skip(f"{name} cannot be fetched: the Hugging Face hub is unreachable")
    answer = read(name, write_export(tmp_path, "Mary Smith paid the bill in Madrid"))
    assert answer.tree == {"PER": ["Mary Smith"], "LOC": ["Madrid"]}
    assert len(answer.confidences["PER"]) == 2
    assert len(identity.removeprefix(f"{name}@")) == 40

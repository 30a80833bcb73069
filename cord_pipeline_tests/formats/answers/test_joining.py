import pytest

from cord_pipeline.formats.answers.joining import answered_paths, join
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction

TWO_PATHS = [Document("1", {}, "ocr"), Document("1", {}, "xml"), Document("2", {}, "xml")]


def joined(ids, answer_ids):
    answers = [Prediction(each, err=each) for each in answer_ids]
    return join([Document(each, {}) for each in ids], answers, "answers.jsonl")


def test_five_documents_with_two_answers_have_three_missing():
    found = [(each.id, each.err, each.missing) for each in joined("abcde", "db")]
    assert found == [(each, each if each in "bd" else None, each not in "bd") for each in "abcde"]


def test_a_number_finds_its_document_however_it_is_padded():
    found = joined(["4", "007", "0", "9"], ["004", "7", "000", "9.0"])
    assert [(each.id, each.err) for each in found] == [
        ("4", "004"),
        ("007", "7"),
        ("0", "000"),
        ("9", "9.0"),
    ]
    assert [each.err for each in joined(["4", "04"], ["04", "4"])] == ["4", "04"]


@pytest.mark.parametrize(
    ("ids", "answer_ids", "message"),
    [
        (["1"], ["1", "x", "y"], "unknown id x, y"),
        (["4"], ["4", "004"], "the id 4 is repeated"),
        (["4", "04"], ["004"], "the id 004 could mean 4 or 04"),
    ],
)
def test_an_id_that_names_no_one_document_is_refused(ids, answer_ids, message):
    with pytest.raises(InputError, match=rf"answers\.jsonl: {message}"):
        joined(ids, answer_ids)


@pytest.mark.parametrize(
    ("documents", "answers", "asked"),
    [
        (TWO_PATHS, [Prediction("1", "xml")], None),
        (TWO_PATHS, [Prediction("1")], "xml"),
        (TWO_PATHS, [Prediction("1", "ocr"), Prediction("1", "xml")], "xml"),
        (TWO_PATHS[1:], [Prediction("1")], None),
    ],
)
def test_only_the_answered_or_asked_input_path_is_joined(documents, answers, asked):
    expected = [Prediction("1", "xml"), Prediction("2", "xml", missing=True)]
    assert answered_paths(documents, answers, "a", asked) == (TWO_PATHS[1:], expected)


@pytest.mark.parametrize(
    ("path", "asked", "message"),
    [
        ("default", None, "--input-path"),
        ("xlm", None, "unknown input path 'xlm'. Did you mean 'xml'"),
        ("xml", "pdf", "no input path 'pdf'"),
        ("xml", "ocr", "no answer for the input path 'ocr'"),
    ],
)
def test_an_input_path_is_never_guessed(path, asked, message):
    with pytest.raises(InputError, match=message):
        answered_paths(TWO_PATHS, [Prediction("1", path)], "a", asked)

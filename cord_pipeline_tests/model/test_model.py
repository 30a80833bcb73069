import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.config import RunConfig, ScoringConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.fingerprints import config_hash, labels_hash
from cord_pipeline.model.names import check_name
from cord_pipeline.model.predictions import (
    Block,
    Prediction,
    Region,
    Word,
    answer_record,
    restore_answer,
)
from cord_pipeline.model.tree import listed_tree, plain_tree, tree_values

TEXTS = st.text("ab1", min_size=1, max_size=3)
TREES = st.recursive(
    st.dictionaries(TEXTS, st.lists(TEXTS, min_size=1, max_size=2), min_size=1, max_size=3),
    lambda inner: st.dictionaries(
        TEXTS, st.lists(TEXTS | inner, min_size=1, max_size=2), min_size=1, max_size=3
    ),
    max_leaves=5,
)


def test_a_value_knows_its_key_its_path_and_its_line_item():
    tree = {"no": ["7"], "menu": [{"nm": ["tea"]}, {"sub": [{"nm": ["ice", "lemon"]}]}]}
    assert [value[:4] for value in tree_values(tree)] == [
        ("7", "no", "no", ""),
        ("tea", "menu.nm", "menu[0].nm", "menu[0]"),
        ("ice", "menu.sub.nm", "menu[1].sub[0].nm[0]", "menu[1]"),
        ("lemon", "menu.sub.nm", "menu[1].sub[0].nm[1]", "menu[1]"),
    ]


@given(TREES)
def test_a_tree_survives_being_stored_and_its_paths_are_unique(tree):
    assert listed_tree(json.loads(json.dumps(plain_tree(tree)))) == tree
    paths = [value.path for value in tree_values(tree)]
    assert len(set(paths)) == len(paths)


def test_an_answer_survives_being_stored():
    word = Word("tea", 0.0, (1, 2, 3, 4), 1)
    answer = Prediction(
        "004",
        "xml",
        {"t": ["tea"]},
        cells=(Block("Qty", (0, 0, 1, 1), 0, 0, True, (word,)),),
        confidences={"t": (0.5,)},
        boxes={"t": Region((1, 2, 3, 4), 2)},
        words=(word,),
        tags=("B-t",),
        sec=0.0,
        repairs=("closed tag",),
        input_tokens=0,
    )
    assert restore_answer(json.loads(json.dumps(answer_record(answer)))) == answer


def test_failed_empty_and_missing_are_three_things():
    answers = [Prediction("0", err="x"), Prediction("0", tree={}), Prediction("0", missing=True)]
    assert [answer.status for answer in answers] == ["failed", "empty", "missing"]


def test_tags_that_mark_no_entity_are_an_empty_answer():
    assert Prediction("0", tags=("O", "O")).status == "empty"
    assert Prediction("0", tags=("O", "B-nm")).status == "answered"


def test_hashes_are_of_the_bytes_that_released_homes_were_hashed_with():
    def sha(text):
        return hashlib.sha256(text.encode()).hexdigest()

    document = Document("0", {"b": ["é"], "a": ["1"]})
    assert labels_hash(document) == sha('["default","0",{"a":["1"],"b":["\\u00e9"]},null]')
    assert config_hash(RunConfig(overlap=0)) == sha('{"cap":400,"max_seq_len":510,"overlap":0}')
    assert config_hash(ScoringConfig(headline="rows/1")) == sha('{"headline":"rows/1"}')


@pytest.mark.parametrize("name", ["a", "round-2", "영수증 모델", "lr=0.1,step=500", "v1.5"])
def test_ordinary_names_are_taken(name):
    assert check_name(name, "system") == name


@pytest.mark.parametrize("name", ["", " a", "..", "a/b", "a@2", "-x", "a|b", "a\n", "x" * 65])
def test_a_name_that_is_unsafe_as_a_key_or_folder_is_refused(name):
    with pytest.raises(InputError, match="cannot name a system"):
        check_name(name, "system")

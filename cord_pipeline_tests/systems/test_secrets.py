import json
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.predictions import Block, Prediction, Word
from cord_pipeline.systems.secrets import Scrubber
from cord_pipeline_tests.systems.rigs import KEY


def test_a_key_is_removed_in_each_spelling_wherever_it_stands(monkeypatch):
    monkeypatch.setenv("MINE", f"Bearer {KEY}\n")
    scrub = Scrubber(["MINE"])
    spellings = st.sampled_from([KEY, quote(KEY, safe=""), json.dumps(KEY).replace("/", "\\/")])

    @given(st.lists(st.text(max_size=5) | spellings, max_size=6).map("".join))
    def check(text):
        block = Block(text, words=(Word(text, 0.5),))
        scrubbed = scrub(Prediction("a", tree={text: [text]}, cells=(block,), err=text))
        assert "7f3a9c" not in repr(scrubbed)
        assert scrubbed.cells[0].words[0].confidence == 0.5

    check()


def test_placeholder_keys_and_ordinary_variables_leave_answers_alone(monkeypatch):
    monkeypatch.setenv("MINE", "EMPTY")
    monkeypatch.setenv("TOKENIZER", "bert-base-cased")
    monkeypatch.setenv("SORT_KEY", "total.total_price")
    text = "EMPTY BOTTLE bert-base-cased total.total_price"
    assert Scrubber(["MINE"])(text) == text

import shutil

import pytest

from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.versions import Evaluation
from cord_pipeline.store.database import reading, writing
from cord_pipeline.store.evaluations import add_evaluation, load_answers
from cord_pipeline.store.journal import absorb, journal
from cord_pipeline.store.tables import now


@pytest.fixture
def evaluation(home):
    with writing(home) as db:
        return add_evaluation(db, Evaluation("a-v1", "s", 0, ("default",), "python", "h", now()))


def attempts(home, table="attempts"):
    with reading(home) as db:
        return [(row["idx"], row["status"]) for row in db.rows(f"FROM {table} ORDER BY attempt")]


def test_attempts_are_appended_and_raw_predictions_shows_the_last(home, evaluation):
    with journal(home, evaluation) as save:
        save(Prediction("0", err="timed out"))
    with journal(home, evaluation) as save:
        save(Prediction("0", tree={"t": ["x"]}))
    assert attempts(home) == [("0", "failed"), ("0", "answered")]
    assert attempts(home, "raw_predictions") == [("0", "answered")]
    with reading(home) as db:
        assert load_answers(db, evaluation)["default", "0"].tree == {"t": ["x"]}


def test_a_journal_that_a_kill_left_is_absorbed_once_without_its_cut_line(
    home, evaluation, tmp_path
):
    with journal(home, evaluation) as save:
        save(Prediction("0", tree={}))
        (file,) = home.journals.iterdir()
        left = shutil.copy(file, tmp_path / "left")
    line = left.read_text()
    second = line.replace('"attempt": 1', '"attempt": 2').replace('"0"', '"1"')
    file.write_text(line + second + line[:20])
    absorb(home, evaluation)
    assert attempts(home) == [("0", "empty"), ("1", "empty")]

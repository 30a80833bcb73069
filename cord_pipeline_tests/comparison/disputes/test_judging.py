from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from cord_pipeline.benchmarks.freezing import freeze
from cord_pipeline.benchmarks.leaks.search import find_leaks
from cord_pipeline.benchmarks.unlabelled import load_pool
from cord_pipeline.comparison.disputes.judging import Decision, Judging
from cord_pipeline.store.database import reading
from cord_pipeline_tests.comparison.disputes.conftest import answers, right_side, write_documents
from cord_pipeline_tests.homes import evaluated


def rightly(dispute):
    return Decision(dispute.id, right_side(dispute.document, dispute.question.text("a")))


def test_a_change_is_stored_once_and_undo_brings_back_the_ruling_before(judging, home):
    first = next(judging.upcoming({}))
    for change, judge, choice in (("1", "kim", "a"), ("2", "lee", "both"), ("1", "kim", "a")):
        assert judging.rule(change, judge, Decision(first.id, choice)).outcome == "saved"
    assert judging.progress().choices == {first.id: "both"}
    assert judging.undo("3", "lee", first.id) == judging.undo("3", "lee", first.id)
    assert judging.progress().choices == {first.id: "a"}
    assert judging.undo("4", "lee", first.id).outcome == "refused"
    assert judging.rule("5", "kim", Decision("d0", "a")).outcome == "refused"
    with reading(home) as db:
        rows = db.tuples(
            "SELECT judge, ruling FROM rulings WHERE ruled_at NOTNULL ORDER BY sequence"
        )
    assert list(map(tuple, rows)) == [("kim", "a"), ("lee", "both"), ("lee", None)]


def test_two_judges_share_the_documents_and_reach_the_verdict_together(judging):
    kims = list(islice(judging.upcoming({}), 7))
    lees = list(islice(judging.upcoming({}, taken={d.document for d in kims}), 7))
    work = [*(("kim", d) for d in kims), *(("lee", d) for d in lees)]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda job: judging.rule(job[1].id, job[0], rightly(job[1])), work))
    comparison = judging.compare()
    assert (comparison.assessment.verdict, comparison.assessment.open) == ("better", 16)
    assert comparison.judges == ["kim", "lee"]


def test_rulings_hold_for_a_later_round_and_version_but_not_for_another_file(
    judging, home, tmp_path
):
    judging.rule_all("kim", list(map(rightly, judging.upcoming({}))))
    folder = write_documents(tmp_path / "pool")
    (folder / "doc3.txt").write_text("another document under the same name")
    freeze(home, "pool", *load_pool(folder), unlabelled=True)
    evaluated(home, "pool-v2", "new", answers())
    evaluated(home, "pool-v2", "next", answers(wrong=range(20), total="999.00"))
    later = Judging.find(home, "pool-v2", "new", "next")
    assert [d.document for d in later.upcoming(later.progress().choices)] == ["doc3"]


def test_only_judged_documents_are_kept_out_of_training(judging, home, tmp_path):
    files = sorted((tmp_path / "pool").iterdir())
    assert find_leaks(home, files).leaks == []
    first, second = islice(judging.upcoming({}), 2)
    judging.rule_all("kim", [rightly(first)])
    judging.rule_all("a model", [rightly(second)], by_model=True)
    assert [leak.candidate.stem for leak in find_leaks(home, files).leaks] == [first.document]

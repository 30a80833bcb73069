from cord_pipeline_tests.evaluation.conftest import text_documents
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.systems.rigs import python_system, write_script

TEA = {"item": "tea", "count": "1", "price": "2.00", "total": "2.20"}
PIE = {"item": "pie", "count": "1", "price": "5.00", "total": "5.50"}


def test_without_files_a_mended_document_carries_and_another_under_its_id_does_not(home):
    def version(*trees):
        return frozen(home, "b", [{"id": n, "labels": tree} for n, tree in enumerate(trees)])

    evaluated(home, version(TEA, TEA, TEA), "s", [{"id": n, "prediction": TEA} for n in range(3)])
    mended, extended = TEA | {"total": "2.10"}, TEA | dict.fromkeys("abcde", "more")
    assert evaluated(home, version(mended, extended, TEA), "s").carried_over == 3
    assert evaluated(home, version(PIE, PIE, TEA), "s").carried_over == 1


def test_placing_a_system_on_a_smaller_version_loses_no_answer_for_the_next(home, tmp_path):
    small, large, mended = (
        frozen(home, "b", text_documents(tmp_path, t)) for t in ("a", "ab", "ba")
    )
    evaluated(home, large, "s", [{"id": t, "prediction": {"t": t}} for t in "ab"])
    assert [evaluated(home, each, "s").carried_over for each in (small, mended)] == [1, 2]


def test_a_system_that_may_have_changed_runs_again_unless_the_user_says_otherwise(
    home, abc, calls, tmp_path
):
    evaluated(home, abc, "mine")
    second, third = (frozen(home, "b", text_documents(tmp_path, t)) for t in ("abcd", "abcde"))
    assert evaluated(home, second, "mine").carried_over == 0
    assert evaluated(home, third, "mine", carry_over=True).carried_over == 4


def test_a_function_is_asked_again_when_the_keys_or_its_imports_change(home, tmp_path):
    def carried_over(**labels):
        version = frozen(home, "b", text_documents(tmp_path, "a", labels=labels))
        return evaluated(home, version, "mine").carried_over

    python_system(home.root, "from helper import read", revision=1)
    write_script(home.root / "helper.py", "read = lambda _, task: dict.fromkeys(task.keys, 1)")
    assert [carried_over(t="1"), carried_over(t="2"), carried_over(t="2", u="1")] == [0, 1, 0]
    write_script(home.root / "helper.py", "read = lambda _: {'t': 3}")
    assert carried_over(t="3", u="1") == 0

from cord_pipeline.evaluation.baselines import compare_with_baselines
from cord_pipeline.orchestration.checks import no_drop
from cord_pipeline_tests.comparison.rounds import answers, keyless, labels
from cord_pipeline_tests.homes import evaluated, frozen

RECORDS = labels({"a": 8})


def test_an_old_checkpoint_placed_on_a_new_version_is_not_its_latest_round(home):
    evaluated(home, frozen(home, "inv", RECORDS[:7]), "r1", answers(RECORDS[:7]))
    version = frozen(home, "inv", RECORDS)

    def baselines(system, **request):
        evaluation = evaluated(home, version, system, answers(RECORDS), **request)
        found = compare_with_baselines(home, version, evaluation)
        return [(each.relation, each.baseline.name) for each in found]

    assert baselines("r2") == []
    assert baselines("r1") == []
    assert baselines("r3") == [("last round", "r2@1")]
    assert baselines("branch", parent="r1") == [("parent", "r1@1")]


def test_a_system_that_stops_naming_its_keys_has_dropped(home):
    version = frozen(home, "inv", RECORDS)
    evaluated(home, version, "live", answers(RECORDS, a=["total"]))
    latest = evaluated(home, version, "live", keyless(RECORDS))
    check = no_drop(compare_with_baselines(home, version, latest))
    assert (check.passed, check.severity.value) == (False, "ERROR")

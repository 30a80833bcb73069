import pytest

from perf.fuzz import TARGETS, run_case


@pytest.mark.parametrize("target", TARGETS)
def test_the_fuzzers_first_cases_find_no_fault(target, tmp_path):
    finds = {seed: run_case(target, seed, tmp_path) for seed in range(25)}
    assert {seed: find for seed, find in finds.items() if find not in (None, "slow")} == {}

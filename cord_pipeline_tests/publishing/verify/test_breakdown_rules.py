from functools import partial

import pytest

from cord_pipeline.evaluation import steps
from cord_pipeline_tests.homes import evaluated, frozen


@pytest.mark.parametrize(("rules", "category"), [(1, "misread_or_invented"), (2, "header_footer")])
def test_a_folder_is_proved_by_the_rule_that_gave_its_categories(
    cli, home, monkeypatch, tmp_path, rules, category
):
    monkeypatch.setattr(steps, "BREAKDOWN_RULES", rules)
    monkeypatch.setattr(steps, "break_down", partial(steps.break_down, rules=rules))
    version = frozen(home, "till", [{"id": "a", "labels": {"total": "9.90"}}])
    blocks = [{"text": text} for text in ("Waiter: Imogen", "Total", "9.90")]
    evaluated(home, version, "lines", [{"id": "a", "text_blocks": blocks}])
    cli("publish", "till-v1", "lines", "--public", "--out", folder := tmp_path / "out")
    rows = (folder / "value_breakdown.csv").read_text("utf-8").splitlines()
    assert category in rows[1]
    said = cli("verify", folder, "--labels", tmp_path / "till-labels.jsonl").stdout
    assert "every value's category come out as published" in said

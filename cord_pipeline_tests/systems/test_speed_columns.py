from cord_pipeline.model.versions import Speed
from cord_pipeline.systems.speed_columns import speed_cells
from cord_pipeline_tests.systems.test_speed import evaluation


def test_an_unknown_figure_is_blank_and_a_free_system_is_not():
    assert set(speed_cells(evaluation(), Speed()).values()) == {""}
    assert speed_cells(evaluation(), Speed(cost_per_1000=0))["Cost/1,000"] == "0"


def test_small_and_large_figures_keep_three_digits():
    cells = speed_cells(evaluation(hardware="L4"), Speed(0.10349, 9.999, 561234.5, 0.0004321))
    assert list(cells.values()) == ["L4", "0.103", "10.0", "561,234", "0.000432"]

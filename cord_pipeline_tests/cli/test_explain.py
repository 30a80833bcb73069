import pytest

from cord_pipeline.cli.main import main
from cord_pipeline_tests.conftest import write_jsonl

TEA, PIE = {"nm": "Iced Tea", "price": "12,000"}, {"nm": "Apple Pie", "price": "30,000"}
TAGS = ["B-nm", "I-nm", "O", "B-price"]
LABELS = [
    {"id": 1, "labels": {"menu": [TEA, PIE], "total": {"cash": "50,000"}}, "tags": TAGS},
    {"id": 2, "labels": {"menu": TEA}},
]
ANSWER = {
    "menu": [PIE | {"price": "30.000"}, TEA | {"nm": "[red]Iced\x1b Tee"}],
    "total": {"card": "50,000"},
}
SYSTEMS = {
    "keyed": [
        {"id": 1, "prediction": ANSWER, "tags": ["B-nm", "O", "O", "B-price"]},
        {"id": 2, "err": "timeout"},
    ],
    "lines": [{"id": 1, "text_blocks": ["Iced Tea", "12.000", "SUBTOTAL", "Aple Pie"]}],
}


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    commands = [("freeze", "shop", write_jsonl(folder / "labels.jsonl", LABELS))]
    for name, answers in SYSTEMS.items():
        saved = write_jsonl(folder / f"{name}.jsonl", answers)
        commands.append(("evaluate", "shop-v1", name, "--predictions", saved))
    for command in commands:
        with pytest.raises(SystemExit) as stop:
            main([*map(str, command), "--home", str(folder / "home")])
        assert stop.value.code == 0
    return folder / "home"


@pytest.fixture
def explain(cli, evaluated):
    def run(*arguments, exits=0, details=("--details",)):
        done = cli("explain", "shop-v1", *arguments, *details, "--home", evaluated, exits=exits)
        return "\n".join(
            " ".join(line.split()) for line in (done.stdout + done.stderr).splitlines()
        )

    return run


def test_by_default_it_answers_first_and_fits_one_screen(explain):
    lines = explain("keyed", details=()).splitlines()
    assert lines[0].startswith("keyed@1 on shop-v1 scores 54.5 (95% interval")
    assert "Worst documents: 2, 1" in lines
    assert len(lines) <= 24


def test_causes_sum_to_the_loss_beside_keys_confusions_and_worst_documents(explain):
    # 7 label values and 5 predicted; 2 pairs match exactly, 3 once normalized.
    out = explain("keyed", "--protocol", "fields")
    assert "100 − F1 66.67" in out
    assert "number_format 16.67 1: 30,000 → 30.000" in out
    assert "wrong_key 16.67 1: 50,000 total[0].cash → total[0].card" in out
    assert "menu.price 3 2 40.0 80.0" in out
    assert "total.cash total.card 1 1" in out
    assert "2 0.0 failed: timeout" in out
    assert "hypothetical" not in out


def test_containment_shows_categories_missed_values_and_a_keyed_systems_causes(explain):
    out = explain("keyed", "--protocol", "containment")
    assert "misread_or_invented 1 20.0%" in out
    assert "1 menu[0].nm Iced Tea" in out
    assert "100 − F1 66.67 45.45" in out


def test_the_headline_is_explained_with_the_keys_that_it_ignores(explain):
    out = explain("keyed")
    assert "100 − F1 45.45" in out
    assert "total.card 1" in out.partition("Ignored keys")[2]


def test_the_hypothetical_precision_comes_with_its_warning(explain):
    out = explain("lines")
    assert "caption 1 25.0% SUBTOTAL" in out
    assert "50.0 measured, 66.7 hypothetical.\nThe hypothetical precision is not a measure" in out
    assert "by cause" not in out


@pytest.mark.parametrize("protocol", ["tree", "rows", "anls", "normalized", "entities"])
def test_every_protocol_lists_its_worst_documents(explain, protocol):
    assert f"Worst documents under {protocol}/" in explain("keyed", "--protocol", protocol)


def test_a_long_list_says_how_to_see_the_rest(explain):
    assert "and 3 more; --limit 5 shows them all" in explain("lines", "--limit", 2)


def test_one_document_has_its_rows_aligned_and_differences_marked(explain):
    out = explain("keyed", "001")
    assert "menu[0] → menu[1]\nnm Iced Tea ≠ [red]Iced· Tee near_miss\nprice 12,000 12,000" in out
    assert "price 30,000 ≈ 30.000" in out
    assert "cash 50,000 − omitted" in out
    assert "Ignored keys: total.card" in out
    assert "wrong_key → total[0].card" in explain("keyed", 1, "--protocol", "fields")
    assert "price 30,000 ≠ 30.000" in explain("keyed", 1, "--protocol", "rows")


def test_one_document_of_a_keyless_system_shows_both_sides(explain):
    out = explain("lines", 1)
    assert "menu[1].nm Apple Pie missed" in out
    assert "Aple Pie misread_or_invented Apple Pie" in out


def test_one_document_shows_its_entities(explain):
    assert "1–1 + nm\n1–2 nm −\n4–4 price price" in explain("keyed", 1, "--protocol", "entities")


def test_a_failed_document_shows_its_error(explain):
    assert "Failed answer: timeout" in explain("keyed", 2)


def test_what_is_not_there_is_refused_with_the_choices(explain):
    assert "no document '9'. Choose from: 1, 2" in explain("keyed", 9, exits=2)
    assert "Choose from: containment" in explain("lines", "--protocol", "tree", exits=2)
    assert "Did you mean 'keyed'" in explain("keyd", exits=2)


def test_a_protocol_that_was_left_out_for_length_says_so(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("cord_pipeline.scoring.engine.MOST_VALUE_PAIRS", 1)
    both = {"id": 1, "labels": {"a": "x", "b": "y"}}, {"id": 1, "prediction": {"a": "x"}}
    labels, saved = (write_jsonl(tmp_path / f"{n}.jsonl", [r]) for n, r in enumerate(both))
    home = ("--home", tmp_path / "home")
    cli("freeze", "long", labels, *home)
    cli("evaluate", "long-v1", "a", "--predictions", saved, *home)
    refused = cli("explain", "long-v1", "a", "--protocol", "tree", *home, exits=2)
    assert "would take minutes" in refused.stderr


def test_a_long_document_shows_its_first_differences_and_all_on_request(cli, tmp_path):
    rows = [{"nm": f"item {n}", "price": str(1000 + n)} for n in range(150)]
    answer = [row | {"price": f"77{row['price']}"} for row in rows[:120]] + rows[120:]
    labels = write_jsonl(tmp_path / "labels.jsonl", [{"id": 1, "labels": {"menu": rows}}])
    saved = write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "prediction": {"menu": answer[::-1]}}])
    home = ("--home", tmp_path / "home")
    cli("freeze", "long", labels, *home)
    cli("evaluate", "long-v1", "a", "--predictions", saved, *home)

    def explain(*options):
        return cli("explain", "long-v1", "a", "1", *options, *home).stdout

    short = explain()
    assert "Lines that differ: 120 of 300." in short
    assert "771009" in short
    assert "771010" not in short
    assert len(short.splitlines()) <= 32
    assert "771010" in explain("--limit", "11")
    assert "item 149" in explain("--details")
    assert len(explain("--protocol", "containment").splitlines()) < 100

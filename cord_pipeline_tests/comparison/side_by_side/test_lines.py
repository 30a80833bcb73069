from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from cord_pipeline.comparison.files import compare_sources
from cord_pipeline.comparison.rounds import DEFAULT_GATE
from cord_pipeline.model.reading import AS_FOUND

TEA, PIE = {"name": "Tea", "price": "1.50"}, {"name": "Pie", "price": "2.50", "size": "L"}


def compared(labels, baseline, candidate):
    sources = [
        {"a": tree, "b": {"items": [PIE], "total": "9"}} for tree in (labels, baseline, candidate)
    ]
    unset = dict.fromkeys(("config", "input_path", "encoding"))
    return compare_sources(sources[0], sources[1:], DEFAULT_GATE, AS_FOUND, **unset)


def test_each_label_stands_beside_both_answers_whatever_the_order_of_their_rows():
    pair = compared(
        {"items": [TEA, PIE], "total": "4.00"},
        {"items": [PIE, TEA | {"price": "7.50"}], "total": "5.00"},
        {"items": [TEA, PIE | {"name": "Pic"}]},
    )
    lines = next(pair.lines())
    assert [(n.change, n.path, n.baseline.text, n.candidate.text, n.causes) for n in lines] == [
        ("right", "items[0].name", "Tea", "Tea", ()),
        ("fixed", "items[0].price", "7.50", "1.50", ("different_number",)),
        ("broken", "items[1].name", "Pie", "Pic", ("near_miss",)),
        ("right", "items[1].price", "2.50", "2.50", ()),
        ("right", "items[1].size", "L", "L", ()),
        ("still wrong", "total", "5.00", None, ("different_number", "omitted")),
    ]


def test_an_extra_value_is_placed_in_the_labels_row_and_an_extra_row_nowhere():
    pair = compared(
        {"items": [TEA, PIE]},
        {"items": [PIE, TEA | {"size": "S"}], "total": "4.00"},
        {"items": [TEA | {"size": "M"}, PIE, {"name": "Jam"}]},
    )
    extras = [line for line in next(pair.lines()) if line.label is None]
    assert [(n.change, n.path, n.baseline.text, n.candidate.text) for n in extras] == [
        ("still extra", "items[0].size", "S", "M"),
        ("extra gone", "total", "4.00", None),
        ("new extra", "", None, "Jam"),
    ]


_row = st.dictionaries(st.sampled_from(["name", "price"]), st.sampled_from(["Tea", "Pie", "12"]))
_tree = st.fixed_dictionaries({"items": st.lists(_row, max_size=3), "total": st.sampled_from("12")})


@settings(max_examples=25)
@given(_tree, _tree, _tree)
def test_the_lines_count_as_the_comparison_does_and_leave_out_no_wrong_value(labels, old, new):
    pair = compared(labels, old, new)
    lines, values = next(pair.lines()), pair.comparison.values
    changes = Counter(line.change for line in lines)
    assert (changes["fixed"], changes["broken"]) == (values.fixed_count, values.broken_count)
    for side, unsupported in zip(("baseline", "candidate"), values.unsupported, strict=True):
        answers = [getattr(line, side) for line in lines]
        matched = {answer.path for answer in answers if answer.right}
        assert len({answer.path for answer in answers} - matched - {None}) == unsupported

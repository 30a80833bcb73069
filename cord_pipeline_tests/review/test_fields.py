from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.tree import tree_values
from cord_pipeline.review.fields import fields_tree, tree_fields


def objects_of(items):
    names = st.sampled_from(["a", "b", "a.b", "상호"])
    return st.dictionaries(names, st.lists(items, min_size=1, max_size=3), min_size=1, max_size=3)


@given(objects_of(st.recursive(st.sampled_from(["1", "x"]), objects_of, max_leaves=4)))
def test_fields_bear_the_paths_of_their_values_and_make_the_same_tree_again(tree):
    fields = tree_fields(tree)
    assert [(f.text, f.key, f.path) for f in fields] == [each[:3] for each in tree_values(tree)]
    assert fields_tree(fields) == tree

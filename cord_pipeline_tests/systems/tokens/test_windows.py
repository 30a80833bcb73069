from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from cord_pipeline.model.config import RunConfig
from cord_pipeline.systems.tokens.windows import cut_windows, tag_in_windows

UNKNOWN = -1


@st.composite
def runs(draw):
    cap = draw(st.integers(1, 12))
    return RunConfig(cap, draw(st.integers(0, cap - 1)), draw(st.integers(1, 20)))


def windows_of_words(count, run):
    return tag_in_windows([[7]] * count, run, UNKNOWN, lambda window, _: [window] * len(window))


def test_six_words_in_a_window_of_four_get_six_tags_each_once():
    tokens = [[10], [11], [12], [13], [14], [15]]
    for run in (RunConfig(cap=4, overlap=1), RunConfig(max_seq_len=4)):
        tags = tag_in_windows(tokens, run, UNKNOWN, lambda _, shown: [w[0] for w in shown[:4]])
        assert tags == [10, 11, 12, 13, 14, 15]


def test_neighbouring_windows_share_the_overlap():
    assert list(cut_windows([1] * 9, RunConfig(4, 1))) == [range(4), range(3, 7), range(6, 9)]


def test_a_shared_word_takes_the_window_where_it_is_further_from_the_edge():
    assert windows_of_words(6, RunConfig(4, 2)) == [range(4)] * 3 + [range(2, 6)] * 3


def test_the_overlap_gives_way_to_a_long_word():
    windows = cut_windows([1, 1, 1, 3, 4, 1], RunConfig(10, 2, 4))
    assert list(windows) == [range(3), range(2, 4), range(4, 5), range(5, 6)]


def test_an_overlong_word_is_cut_and_a_word_without_tokens_is_unknown():
    tags = tag_in_windows([[1, 2, 3, 4], [], [5]], RunConfig(9, 0, 2), UNKNOWN, lambda _, w: w)
    assert tags == [[1, 2], [UNKNOWN], [5]]


def test_no_words_need_no_window():
    assert windows_of_words(0, RunConfig()) == []


@given(st.lists(st.integers(0, 25), max_size=40), runs())
def test_every_word_is_tagged_once_in_order_within_the_limits(lengths, run):
    def tag(window, shown):
        assert 1 <= len(window) == len(shown) <= run.cap
        assert all(shown)
        assert sum(map(len, shown)) <= run.max_seq_len
        return [(number, word[0]) for number, word in zip(window, shown, strict=True)]

    tokens = [[number] * length for number, length in enumerate(lengths)]
    expected = [(number, number if length else UNKNOWN) for number, length in enumerate(lengths)]
    assert tag_in_windows(tokens, run, UNKNOWN, tag) == expected


@given(st.lists(st.integers(1, 6), max_size=40), runs())
def test_windows_are_full_and_share_as_much_as_fits(lengths, run):
    for first, second in pairwise(cut_windows(lengths, run)):
        assert len(first) == run.cap or sum(lengths[first.start : first.stop + 1]) > run.max_seq_len
        shared = first.stop - second.start
        assert 0 <= shared <= run.overlap
        if shared < run.overlap:
            assert sum(lengths[second.start - 1 : first.stop + 1]) > run.max_seq_len

import random

import pytest

from cord_pipeline.scoring.substrings import Substrings


@pytest.mark.parametrize("count", [3, 400])
def test_the_texts_found_are_those_that_a_search_for_each_finds(count):
    draw = random.Random(count)
    texts = ["".join(draw.choices("abc", k=draw.randint(1, 6))) for _ in range(count)]
    substrings = Substrings(texts)
    for whole in ("".join(draw.choices("abc", k=length % 12)) for length in range(100)):
        assert substrings.within(whole) == [at for at, text in enumerate(texts) if text in whole]

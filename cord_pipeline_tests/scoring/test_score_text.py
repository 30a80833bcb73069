from cord_pipeline.scoring.score_text import points, signed_points


def test_a_tie_rounds_alike_whatever_the_last_bits_are():
    assert points(23 / 80) == points(0.2875 + 1e-16) == points(0.2875 - 1e-16) == "28.8"
    assert (signed_points(23 / 80), signed_points(57 / 80 - 1)) == ("+28.8", "-28.8")


def test_nothing_is_written_as_minus_zero():
    assert (points(-1e-9), signed_points(-1e-9)) == ("0.0", "+0.0")

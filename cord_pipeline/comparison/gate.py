"""The size of the smallest slice that the gate can test."""

from cord_pipeline.scoring.statistics.regrouping import SMALL_SLICE

FEWEST_TO_HALVE = SMALL_SLICE.start

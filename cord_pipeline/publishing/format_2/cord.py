"""Telling CORD from a team's own data, so that its authors get their credit."""

from cord_pipeline.model.fingerprints import Fingerprint
from cord_pipeline.model.versions import Provenance

CORD_LICENCE = "CC BY 4.0"

_HUB_NAMES = ("hf:naver-clova-ix/cord-v1", "hf:naver-clova-ix/cord-v2")
# The labels' fingerprint of CORD-v2's test split, by which a local copy of it is known.
_TEST_SPLIT = "fde85d2a59441d03866f82f27b832b54381201b982913d610951f54577ad979e"


def is_cord(provenance: Provenance, fingerprint: Fingerprint) -> bool:
    return provenance.source.lower() in _HUB_NAMES or fingerprint.labels == _TEST_SPLIT

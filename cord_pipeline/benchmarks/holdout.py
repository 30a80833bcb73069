"""A seeded, stratified draw of the documents to hold out."""

from collections import Counter
from collections.abc import Hashable, Mapping

from cord_pipeline.model.fingerprints import digest


def draw(strata: Mapping[str, tuple[str, ...]], count: int, seed: int) -> set[str]:
    """Choose `count` ids, given each one's stratum. The order of the ids does not matter.

    Every stratum gets one before any gets a second, the largest first, so that no issuer goes
    unwatched. The rest follow the strata's sizes, and take a stratum's last document last.
    """
    sizes = Counter(strata.values())
    taken: Counter[Hashable] = Counter()
    claims = []
    for document_id in sorted(strata, key=lambda each: digest([seed, each])):
        stratum = strata[document_id]
        rank, size = taken[stratum], sizes[stratum]
        taken[stratum] += 1
        turn = 0 if rank == 0 else 2 if rank == size - 1 else 1
        claims.append(((turn, (rank + 0.5) / size), document_id))
    claims.sort(key=lambda claim: claim[0])
    return {document_id for _, document_id in claims[:count]}

"""The heaviest pairing of many rows with many columns, of which few pairs weigh anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Hub(NamedTuple):
    """Stands for an edge of this weight from each of its rows to each of its columns."""

    weight: int
    rows: list[int]
    columns: list[int]


def heaviest_pairs(
    rows: int, columns: int, edges: Mapping[tuple[int, int], int], hubs: Sequence[Hub]
) -> list[tuple[int, int]]:
    """Returns the (row, column) pairs of the greatest total weight. Weights are small integers."""
    first_hub = rows + columns
    source, sink = first_hub + len(hubs), first_hub + len(hubs) + 1
    top = max([0, *edges.values(), *(hub.weight for hub in hubs)])
    arcs = [(source, row, 0) for row in range(rows)]
    arcs += [(rows + column, sink, 0) for column in range(columns)]
    arcs += [(row, rows + column, top - weight) for (row, column), weight in edges.items()]
    for node, hub in enumerate(hubs, first_hub):
        arcs += [(row, node, top - hub.weight) for row in hub.rows]
        arcs += [(node, rows + column, 0) for column in hub.columns]
    reached = defaultdict(list)
    for (tail, head, _), is_used in zip(arcs, _cheapest_flow(arcs, source, sink, top), strict=True):
        if is_used:
            reached[tail].append(head)
    pairs = []
    for row in reached[source]:
        (node,) = reached[row]
        pairs.append((row, (reached[node].pop() if node >= first_hub else node) - rows))
    return pairs


def _cheapest_flow(
    arcs: list[tuple[int, int, int]], source: int, sink: int, limit: int
) -> list[bool]:
    """Fills arcs of capacity 1 along every path that costs less than `limit`, cheapest first.

    The primal-dual method: each round fills all the paths of one cost at once.
    """
    # Here, because these imports take longer than scoring a small benchmark.
    import numpy as np
    from scipy.sparse import csgraph, csr_array

    tails, heads, costs = np.array(arcs, dtype=np.int32).T
    shape = (sink + 1, sink + 1)
    used = np.zeros(len(arcs), dtype=bool)
    price = np.zeros(sink + 1)
    while True:
        starts, ends = np.where(used, heads, tails), np.where(used, tails, heads)
        signed = np.where(used, -costs, costs)
        reduced = signed + price[starts] - price[ends]
        # A stored zero is an arc of no length to SciPy.
        far = csgraph.dijkstra(csr_array((reduced, (starts, ends)), shape), indices=source)
        if price[sink] + far[sink] >= limit:
            return list(used)
        price += np.minimum(far, far[sink])
        free = np.flatnonzero(signed + price[starts] == price[ends])
        places = (starts[free], ends[free])
        network = csr_array((np.ones(len(free), dtype=np.int32), places), shape)
        used[free] ^= csgraph.maximum_flow(network, source, sink).flow[places] > 0

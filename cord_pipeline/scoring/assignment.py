"""The pairing of rows with columns that has the greatest total weight."""

from collections.abc import Sequence

Weights = Sequence[Sequence[int]]

# Importing scipy.optimize takes about a second, which only a large matrix repays.
_SCIPY_FROM = 150


def best_pairs(weights: Weights) -> list[tuple[int, int]]:
    """(row, column) for every row or every column, whichever are fewer."""
    if not weights or not weights[0]:
        return []
    if len(weights) > len(weights[0]):
        return [(row, column) for column, row in best_pairs(list(zip(*weights, strict=True)))]
    favourites = [row.index(max(row)) for row in weights]
    if len(set(favourites)) == len(favourites):
        return list(enumerate(favourites))
    if len(weights) >= _SCIPY_FROM:
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(weights, maximize=True)
        return list(zip(rows.tolist(), columns.tolist(), strict=True))
    return _hungarian(weights)


def _hungarian(weights: Weights) -> list[tuple[int, int]]:
    """Seat one row at a time along its cheapest chain of displacements."""
    width = len(weights[0])
    price = [0] * width
    seated: dict[int, int] = {}  # column to row
    for newcomer, own in enumerate(weights):
        cost = [price[column] - own[column] for column in range(width)]
        came_from = [-1] * width
        unvisited, visited = list(range(width)), []
        while (column := min(unvisited, key=cost.__getitem__)) in seated:
            unvisited.remove(column)
            visited.append(column)
            displaced = weights[seated[column]]
            so_far = cost[column] + displaced[column] - price[column]
            for other in unvisited:
                if (through := so_far + price[other] - displaced[other]) < cost[other]:
                    cost[other], came_from[other] = through, column
        for other in visited:
            price[other] += cost[column] - cost[other]
        while came_from[column] >= 0:
            seated[column] = seated[came_from[column]]
            column = came_from[column]
        seated[column] = newcomer
    return [(row, column) for column, row in seated.items()]

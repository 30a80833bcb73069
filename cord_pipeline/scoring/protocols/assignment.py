"""The pairing of rows with columns that has the greatest total weight."""

from collections.abc import Sequence

Weights = Sequence[Sequence[int]]

# Importing scipy.optimize takes about a second, which only a large matrix repays.
_SCIPY_FROM = 400


def best_pairs(weights: Weights) -> list[tuple[int, int]]:
    """(row, column) for every row or every column, whichever are fewer. Ties go to the first."""
    if not weights or not weights[0]:
        return []
    if len(weights) > len(weights[0]):
        return [(row, column) for column, row in best_pairs(list(zip(*weights, strict=True)))]
    seated: dict[int, int] = {}  # column to row
    waiting = []
    for row, row_weights in enumerate(weights):
        best = max(row_weights)
        favourites = (
            column
            for column in range(row_weights.index(best), len(row_weights))
            if row_weights[column] == best
        )
        if (free := next((column for column in favourites if column not in seated), -1)) < 0:
            waiting.append(row)
        else:
            seated[free] = row
    if waiting and len(weights) >= _SCIPY_FROM:
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(weights, maximize=True)
        return list(zip(rows.tolist(), columns.tolist(), strict=True))
    _seat(waiting, seated, weights)
    return sorted((row, column) for column, row in seated.items())


def most_weight(weights: Weights) -> int:
    return sum([weights[row][column] for row, column in best_pairs(weights)])


def _seat(waiting: list[int], seated: dict[int, int], weights: Weights) -> None:
    """The Hungarian method: seat each row along its cheapest chain of displacements."""
    width = len(weights[0])
    price = [0] * width
    for newcomer in waiting:
        row_weights = weights[newcomer]
        cost = [price[column] - row_weights[column] for column in range(width)]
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

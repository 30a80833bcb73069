"""Latency, throughput and cost of an evaluation."""

import math
from collections.abc import Iterable, Sequence

from cord_pipeline.model.predictions import Prediction, RunFacts
from cord_pipeline.model.versions import SAVED, Evaluation, Prices, Speed


def measure_speed(evaluation: Evaluation, predictions: Iterable[Prediction | RunFacts]) -> Speed:
    """Failed documents count too: their time and their tokens were spent."""
    given = list(predictions)
    attempted = [prediction for prediction in given if _was_attempted(prediction)]
    seconds = sorted(prediction.sec for prediction in attempted if prediction.sec is not None)
    per_hour = None
    # Input paths that ran together share one wall time, which is no one path's.
    is_whole = {measured.input_path for measured in given} >= set(evaluation.input_paths)
    if is_whole and evaluation.run_seconds and evaluation.run_documents:
        per_hour = 3600 * evaluation.run_documents / evaluation.run_seconds
    elif evaluation.kind == SAVED and evaluation.prices.per_hour is not None and any(seconds):
        per_hour = 3600 * len(seconds) / math.fsum(seconds)  # as if made one at a time
    return Speed(
        median_sec=_quantile(seconds, 0.5),
        p95_sec=_quantile(seconds, 0.95),
        documents_per_hour=per_hour,
        cost_per_1000=_cost_per_1000(evaluation.prices, per_hour, attempted),
    )


def _was_attempted(prediction: Prediction | RunFacts) -> bool:
    """A document without a file fails before any system sees it."""
    spent = (prediction.sec, prediction.input_tokens, prediction.output_tokens)
    return prediction.status != "missing" and (
        prediction.err is None or spent != (None, None, None)
    )


def _quantile(ordered: Sequence[float], share: float) -> float | None:
    """Linear between the two nearest ranks, as NumPy's default."""
    if not ordered:
        return None
    rank = share * (len(ordered) - 1)
    below, above = ordered[math.floor(rank)], ordered[math.ceil(rank)]
    return below + (above - below) * (rank % 1)


def _cost_per_1000(
    prices: Prices, per_hour: float | None, attempted: Sequence[Prediction | RunFacts]
) -> float | None:
    """Time plus tokens. If a part that has a price is unknown, so is the sum.

    Without prices, it is the cost that the answers state, if all do.
    """
    stated = [p.cost for p in attempted if p.cost is not None or p.err is None]
    if prices == Prices() and stated and None not in stated:
        return 1000 * math.fsum(filter(None, stated)) / len(attempted)
    parts: list[float | None] = []
    if prices.per_hour is not None:
        parts.append(prices.per_hour / per_hour if per_hour else None)
    if (prices.per_million_input_tokens, prices.per_million_output_tokens) != (None, None):
        parts.append(_mean_token_cost(prices, attempted))
    known = [part for part in parts if part is not None]
    return 1000 * math.fsum(known) if known and len(known) == len(parts) else None


def _mean_token_cost(prices: Prices, attempted: Sequence[Prediction | RunFacts]) -> float | None:
    costs = []
    for prediction in attempted:
        cached = min(prediction.cached_tokens or 0, prediction.input_tokens or 0)
        # Without a price of their own, cached tokens cost what other input tokens do.
        if prices.per_million_cached_tokens is not None:
            discount = (prices.per_million_input_tokens or 0) - prices.per_million_cached_tokens
            costs.append(-cached * discount / 1e6)
        for tokens, price in (
            (prediction.input_tokens, prices.per_million_input_tokens),
            (prediction.output_tokens, prices.per_million_output_tokens),
        ):
            if tokens is None and prediction.err is not None:
                continue  # a request that got no answer is not billed
            if tokens is None or price is None:
                return None
            costs.append(tokens * price / 1e6)
    return math.fsum(costs) / len(attempted) if costs else None

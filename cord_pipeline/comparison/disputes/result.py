"""The outcome of comparing two rounds without labels, and its JSON."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cord_pipeline.comparison.disputes.pool import Pool
from cord_pipeline.comparison.disputes.settling import settle
from cord_pipeline.comparison.disputes.verdict import Assessment, Estimate
from cord_pipeline.model.disputes import Ruling
from cord_pipeline.model.errors import InputError, suggest
from cord_pipeline.model.scores import Signature


class ModelOpinion(NamedTuple):
    """A model's rulings, and how they compare with the person's."""

    model: str
    assessment: Assessment  # as if they counted
    compared: int  # of the person's counted rulings, which are a random sample
    agreed: int


@dataclass(frozen=True, eq=False)
class JudgedComparison:
    signature: Signature
    baseline: str
    candidate: str
    assessment: Assessment
    judges: Sequence[str] = ()
    opinions: Sequence[ModelOpinion] = ()


def judge_rounds(
    signature: Signature,
    names: tuple[str, str],
    pool: Pool,
    rulings: Sequence[Ruling],
    tolerance: float,
    critical: Sequence[str] = (),
) -> JudgedComparison:
    """Derive the verdict from people's rulings. `tolerance` is in corrections per 100 values."""
    for key in critical:
        if key not in pool.config.keys:
            raise InputError(f"Neither round has the key '{key}'. {suggest(key, pool.config.keys)}")
    keys = {*pool.config.critical, *critical}
    by_people = [ruling for ruling in rulings if not ruling.by_model]
    assessment = Assessment(pool, settle(pool, by_people), tolerance / 100, keys)
    by_model = defaultdict(list)
    for ruling in rulings:
        if ruling.by_model:
            by_model[ruling.judge].append(ruling)
    opinions = [
        _opinion(model, Assessment(pool, choices), assessment)
        for model, made in sorted(by_model.items())
        if (choices := settle(pool, made))
    ]
    judges = sorted({ruling.judge for ruling in by_people if ruling.document in pool.by_document})
    return JudgedComparison(signature, *names, assessment, judges, opinions)


def _opinion(model: str, opinion: Assessment, person: Assessment) -> ModelOpinion:
    sample = (dispute.id for disputed in person.run for dispute in disputed.asked)
    both = [name for name in sample if name in opinion.choices and person.choices[name] != "skip"]
    agreed = sum(opinion.choices[name] == person.choices[name] for name in both)
    return ModelOpinion(model, opinion, len(both), agreed)


def figures_json(comparison: JudgedComparison) -> dict[str, Any]:
    """Return the figures of `compare --json`, without its sentences."""
    assessment, signature = comparison.assessment, comparison.signature
    pool = assessment.pool
    return {
        **estimate_json(assessment.overall),
        "gate": {
            "outcome": assessment.outcome,
            "passed": assessment.outcome == "passed",
            "tolerance": assessment.tolerance,
            "failures": [_part_json(failure) for failure in assessment.failures],
            "bounds": [
                {
                    "part": bounded.part.kind,
                    "name": bounded.part.name,
                    "lowest_change": bounded.per_value(bounded.lowest),
                    "within_tolerance": bounded not in assessment.doubts,
                }
                for bounded in assessment.bounded
            ],
        },
        "version": signature.version,
        "protocol": signature.protocol,
        "input_path": signature.input_path,
        "signature": str(signature),
        "baseline": {"name": comparison.baseline},
        "candidate": {"name": comparison.candidate},
        "disputes": {
            "open": assessment.open,
            "judged": len(assessment.choices),
            "counted": assessment.tally.total(),
            "rulings_needed": assessment.rulings_needed,
            "rulings": {
                winner: assessment.tally[winner]
                for winner in ("candidate", "baseline", "both", "neither", "skip")
            },
            "judges": list(comparison.judges),
            "seed": pool.seed,
        },
        "keys": [_part_json(found) for found in assessment.parts if found.part.kind == "key"],
        "slices": [_part_json(found) for found in assessment.parts if found.part.kind == "slice"],
        "trained_on": list(pool.left_out),
        "model_labelled": [
            {
                "model": opinion.model,
                "rulings": len(opinion.assessment.choices),
                "saved_per_100_documents": _saved(opinion.assessment.overall),
                "compared": opinion.compared,
                "agreed": opinion.agreed,
            }
            for opinion in comparison.opinions
        ],
    }


def _saved(estimate: Estimate) -> float | None:
    return None if estimate.saved is None else estimate.per_100_documents(estimate.saved)


def _part_json(estimate: Estimate) -> dict[str, Any]:
    return {"part": estimate.part.kind, "name": estimate.part.name, **estimate_json(estimate)}


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    part, interval = estimate.part, estimate.interval
    return {
        "verdict": estimate.verdict,
        "saved_per_100_documents": _saved(estimate),
        "interval": interval and [estimate.per_100_documents(end) for end in interval],
        "documents": part.documents,
        "disputed_documents": len(part.stakes),
        "judged_documents": estimate.judged_documents,
        "values": part.values,
        "disputed_values": part.disputed_values,
        "changed_share": part.disputed_share,
    }

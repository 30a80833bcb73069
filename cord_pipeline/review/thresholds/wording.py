"""The sentences about a threshold that the command, the screen and the check share."""

import math
import shlex

from cord_pipeline.model.versions import EvaluationName
from cord_pipeline.review.thresholds.advice import Advice, Passes
from cord_pipeline.review.thresholds.monitoring import RECENT, PromiseCheck
from cord_pipeline.scoring.score_text import counted, points


def percent(share: float) -> str:
    return f"{points(share)}%"


def allowed(max_error: float) -> str:
    return f"{100 * max_error:g}%"


def rounded_up(bound: float) -> float:
    """Round a bound up to a tenth of a point, so that what is shown still holds."""
    return math.ceil(bound * 1000) / 1000


def answer(advice: Advice) -> str:
    values, documents = advice.values.chosen, advice.documents.chosen
    within = f"with at most {allowed(advice.promise.max_error)} wrong"
    of = f" ({', '.join(advice.promise.keys)})" if advice.promise.keys else ""
    if not (values or documents):
        return f"Nothing of {advice.evaluation}{of} can be shown safe to skip review {within}."
    whole = f"{percent(documents.share)} of whole documents" if documents else "no whole document"
    single = f"{percent(values.share)} of values" if values else "no single value"
    joined = f"{single} {'and' if values and documents else 'but'} {whole}"
    return f"Of {advice.evaluation}{of}, {joined} may skip review {within}."


def details(advice: Advice) -> list[tuple[str, str]]:
    """List the reasons for the answer, each under its title."""
    lines = [
        ("Values", _passes(advice.values, advice)),
        ("Documents", _passes(advice.documents, advice)),
    ]
    if advice.documents.chosen:
        saved = (
            f"No person opens {percent(advice.documents_saved)} of documents. "
            f"One in {advice.promise.sample_every:,} that pass is still reviewed."
        )
        lines.append(("Work saved", saved))
    elif values := advice.values.chosen:
        left = percent(1 - values.share)
        lines.append(("Work saved", f"Every document is opened, with {left} of values flagged."))
    if (found := advice.errors_in_lowest_fifth) is not None:
        readers = " and ".join(advice.seconds) or "no second reader"
        sentence = (
            f"With {readers}, the lowest-scored fifth holds {percent(found)} of the wrong values."
        )
        lines.append(("Scores", sentence))
    return lines


def _passes(passes: Passes, advice: Advice) -> str:
    if point := passes.chosen:
        return (
            f"{point.passing:,} of {passes.total:,} pass, from the score {point.threshold:.1f}. "
            f"Wrong among them: {point.wrong:,} ({percent(point.error)}), and at most "
            f"{percent(rounded_up(point.bound))} with 95% confidence."
        )
    if not passes.curve:
        return "None can pass: the chosen keys are missing or in doubt in every document."
    lowest = rounded_up(passes.curve[0].bound)
    best = f"The lowest error that can be promised is {percent(lowest)}. " if lowest < 1 else ""
    goal = allowed(advice.promise.max_error)
    if passes.more_documents is None:
        return f"{best}Even the best-scored are wrong too often for more documents to show {goal}."
    more = counted(passes.more_documents, "more labelled document")
    return f"{best}About {more} would show {goal}."


def second_reader_hint(best: tuple[str, float] | None) -> str:
    if best is None:
        return (
            "A second reader finds errors that a system cannot see in itself: evaluate another "
            "system on this version, and name it with --second."
        )
    name, found = best
    return f"With --second {shlex.quote(name)}, it would hold {percent(found)}."


def threshold_command(advice: Advice, *, with_input_path: bool) -> str:
    promise = advice.promise
    words = [advice.version, advice.evaluation, "--max-error", f"{promise.max_error:g}"]
    words += (word for second in advice.seconds for word in ("--second", second))
    words += (word for key in promise.keys for word in ("--key", key))
    words += ["--input-path", advice.input_path] if with_input_path else []
    return f"cord-pipeline threshold {shlex.join(words)}"


def queue_command(system: str, seconds: tuple[str, ...], number: int) -> str:
    words = [EvaluationName.parse(system).system, "--predictions", "ANSWERS"]
    words += (word for second in seconds for word in ("--second", f"{second}=ANSWERS"))
    return f"cord-pipeline review add FOLDER {shlex.join(words)} --threshold {number}"


def check_text(check: PromiseCheck) -> str:
    threshold = check.threshold
    of = f" in {', '.join(threshold.keys)}" if threshold.keys else ""
    name = (
        f"Threshold {threshold.number} ({threshold.evaluation_name} on {threshold.version}, "
        f"at most {allowed(threshold.max_error)} wrong{of})"
    )
    if not check.passing:
        return f"{name} has passed no document."
    sample = f"{check.wrong:,} of {counted(check.reviewed, 'sampled document')} needed a correction"
    if check.reviewed > RECENT:
        sample += f", and {check.recently_wrong:,} of the latest {RECENT}"
    if check.is_broken:
        return (
            f"{name} no longer holds: {sample}. It passes nothing more, and what it passed is not "
            "exported: `cord-pipeline review check --requeue` sends that to review. Label recent "
            "documents, evaluate on them, and choose a new threshold."
        )
    passed = f"{name} has passed {counted(check.passing, 'document')}."
    waiting = check.sampled - check.reviewed
    left = f" Still to review in its sample: {waiting:,}." if waiting else ""
    found = f" {sample}, which does not contradict it." if check.reviewed else " It is unchecked."
    return passed + found + left

"""What an archive's rows show, as figures and as the sentences that open the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cord_pipeline.comparison.slices import SliceScore
from cord_pipeline.comparison.wording import p_text
from cord_pipeline.model.scores import Total
from cord_pipeline.publishing.archive.contents import Archive, Entrant
from cord_pipeline.publishing.archive.losses import LostPoints, lost_points, scores_by_slice
from cord_pipeline.publishing.archive.standings import Gap, Standing, standings
from cord_pipeline.publishing.contents import Language
from cord_pipeline.publishing.format_2.wording import disclosure_words, load_words
from cord_pipeline.scoring.score_text import points


@dataclass(frozen=True)
class SystemFindings:
    entrant: Entrant
    standing: Standing | None  # None where the ranking's protocol gives it no score
    causes: Sequence[LostPoints]
    keys: Sequence[LostPoints]
    slices: Mapping[str, Sequence[SliceScore]]
    losses_sentence: str | None


@dataclass(frozen=True)
class Findings:
    protocol: str
    systems: Sequence[SystemFindings]  # the best first, the unranked last
    opening: Sequence[str]  # which system is best, by how much, and how sure that is


def archive_words(language: Language) -> dict[str, Any]:
    return load_words(__package__, language)


def findings_of(archive: Archive) -> Findings:
    ranked = {standing.name: standing for standing in standings(archive)}
    entrants = {entrant.name: entrant for entrant in archive.entrants}
    systems = []
    for name in ranked | entrants:
        entrant = entrants[name]
        causes = lost_points(entrant, "cause")
        keys = [] if archive.figures_only else lost_points(entrant, "key")
        slices, sentence = scores_by_slice(archive, entrant), _losses(entrant, causes, keys)
        systems.append(SystemFindings(entrant, ranked.get(name), causes, keys, slices, sentence))
    language = archive.statement.language
    opening = _ranking(list(ranked.values()), len(archive.ids), language)
    if unranked := [name for name in entrants if name not in ranked]:
        words = archive_words(language)
        names = _listed(unranked, language)
        opening.append(words["unranked"].format(protocol=archive.protocol, systems=names))
    return Findings(archive.protocol, systems, opening)


def _ranking(ranked: Sequence[Standing], documents: int, language: Language) -> list[str]:
    """Name the best, then the gap to the nearest that it ties with and that it beats."""
    if not ranked:
        return []
    words, (first, *others) = archive_words(language), ranked
    sentences = [
        words["alone" if not others else "tied" if first.tied_with else "best"].format(
            system=first.name,
            systems=_listed([first.name, *first.tied_with], language),
            score=points(first.total.value),
            protocol=first.total.protocol,
            documents=documents,
        )
    ]
    if not others and first.total.interval:
        interval = _interval(first.total.interval, language)
        sentences.append(disclosure_words(language)["interval"].format(interval=interval))
    for is_tied in (True, False):
        nearest = next((s for s in others if (s.name in first.tied_with) == is_tied), None)
        if nearest and nearest.gap:
            sentences.append(_gap(first.name, nearest.name, nearest.gap, language))
    return sentences


def _gap(ahead: str, behind: str, gap: Gap, language: Language) -> str:
    words = archive_words(language)
    test = f"p = {p_text(gap.p)}"
    if gap.interval:
        test = words["gap_interval"].format(interval=_interval(gap.interval, language), p=test)
    sentence: str = words["gaps"][gap.outcome if round(gap.size, 10) else "none"]
    return sentence.format(ahead=ahead, behind=behind, size=points(gap.size), test=test)


def _losses(
    entrant: Entrant, causes: Sequence[LostPoints], keys: Sequence[LostPoints]
) -> str | None:
    words = archive_words(entrant.disclosure.statement.language)
    total: Total | None = entrant.summary.total(entrant.judged_by or "")
    if not causes or total is None or total.value is None:
        return None
    sentence: str = words["loses"].format(
        system=entrant.name,
        lost=points(1 - total.value),
        protocol=total.protocol,
        cause=words["causes"][causes[0].name],
        cost=points(causes[0].share),
    )
    if key := next((key for key in keys if key.name), None):
        sentence += " " + words["costliest_key"].format(key=key.name, cost=points(key.share))
    return sentence


def _listed(names: Sequence[str], language: Language) -> str:
    last: str = archive_words(language)["and"]
    return last.join(filter(None, (", ".join(names[:-1]), names[-1])))


def _interval(ends: tuple[float, float], language: Language) -> str:
    to: str = disclosure_words(language)["to"]
    return to.join(points(end).replace("-", "−") for end in ends)

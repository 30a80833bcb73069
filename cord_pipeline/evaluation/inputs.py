"""What each asset hands to the next: its table, read back from the store and found whole.

Each class is one asset's input type. Its `load` raises where the rows are missing or stale.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, Self, TypeVar

from cord_pipeline.benchmarks.integrity import intact_documents, stream_intact
from cord_pipeline.model.documents import Document
from cord_pipeline.model.fingerprints import attributes_hash, digest, labels_fingerprint
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.model.scores import DocumentScore
from cord_pipeline.model.versions import Evaluation, Version
from cord_pipeline.store import consistency
from cord_pipeline.store.consistency import refuse_stale
from cord_pipeline.store.home import Home
from cord_pipeline.store.lineage.answers import answers_to, current_evaluation, load_sample
from cord_pipeline.store.lineage.labels import with_labels
from cord_pipeline.store.lineage.pages import Paged
from cord_pipeline.store.scores import load_scores
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline.store.versions import find_version, require_labels


class StoredInput(Protocol):
    @classmethod
    def load(cls, inputs: "Inputs") -> Self: ...


Loaded = TypeVar("Loaded", bound=StoredInput)


@dataclass(frozen=True)
class Inputs:
    """Loads the inputs of one version and system by their types, each once."""

    home: Home
    version: str
    system: str
    evaluation: Evaluation | None = None  # by default, the one that `raw_predictions` last gave
    _loaded: dict[type, Any] = field(default_factory=dict, repr=False)

    def get(self, kind: type[Loaded]) -> Loaded:
        if kind not in self._loaded:
            self._loaded[kind] = kind.load(self)
        loaded: Loaded = self._loaded[kind]
        return loaded


@dataclass(frozen=True)
class SampleList:
    """A version's documents in their frozen order, without labels."""

    home: Home
    version: Version
    documents: Sequence[Document]

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        version = find_version(inputs.home, inputs.version, with_unlabelled=True)
        documents = load_sample(inputs.home, version.name)
        if (
            digest([attributes_hash(d) for d in documents]) != version.fingerprint.attributes
            or digest([d.source_hash for d in documents]) != version.fingerprint.sources
            or consistency.unlisted_documents(inputs.home, version)
        ):
            refuse_stale("sample_list", version.name, ["its rows are not the frozen documents"])
        return cls(inputs.home, version, documents)

    def on(self, input_path: str) -> list[Document]:
        return [document for document in self.documents if document.input_path == input_path]

    def frozen(self, *, with_files: bool = True) -> Iterator[Document]:
        """Yield the listed documents as they were frozen, with their files and labels."""
        return stream_intact(self.home, self.version, with_files=with_files)


@dataclass(frozen=True)
class RawPredictions:
    """An evaluation in which every document has an answer."""

    home: Home
    version: Version
    evaluation: Evaluation
    by_path: Mapping[str, Sequence[Prediction]]  # in the documents' order

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        home, sample = inputs.home, inputs.get(SampleList)
        evaluation = inputs.evaluation or current_evaluation(home, inputs.version, inputs.system)
        if evaluation is None or evaluation.answered_at is None:
            refuse_stale(
                "raw_predictions", f"{inputs.system} on {inputs.version}", ["no run finished"]
            )
        if faults := consistency.unanswered_documents(home, evaluation):
            refuse_stale("raw_predictions", evaluation.full_name, faults)
        load = partial(answers_to, home, evaluation)
        by_path = {path: Paged(sample.on(path), load) for path in evaluation.input_paths}
        return cls(home, sample.version, evaluation, by_path)


@dataclass(frozen=True)
class FlattenedLabels:
    """A version's documents, with the labels and tags that `flattened_gt` holds."""

    by_path: Mapping[str, Sequence[Document]]

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        sample = inputs.get(SampleList)
        require_labels(sample.version)
        version, load = sample.version, partial(with_labels, inputs.home, inputs.version)
        by_path = {path: Paged(sample.on(path), load) for path in version.input_paths}
        remaining = {path: iter(documents) for path, documents in by_path.items()}
        in_order = (next(remaining[document.input_path]) for document in sample.documents)
        # Scores bear the version's fingerprint, so they must come from its very labels.
        if labels_fingerprint(in_order) != version.fingerprint.labels:
            refuse_stale("flattened_gt", version.name, ["its rows are not the frozen labels"])
        return cls(by_path)

    def beside(
        self, answers: RawPredictions
    ) -> Iterator[tuple[str, Sequence[Document], Sequence[Prediction]]]:
        """Yield each input path that was answered, with its documents and their answers."""
        for input_path, predictions in answers.by_path.items():
            yield input_path, self.by_path[input_path], predictions


@dataclass(frozen=True)
class DocScores:
    """An evaluation in which every document has its scores."""

    home: Home
    evaluation: Evaluation

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        require_labels(inputs.get(SampleList).version)
        evaluation = inputs.get(RawPredictions).evaluation
        if faults := consistency.unscored_documents(inputs.home, evaluation):
            refuse_stale("doc_scores", evaluation.full_name, faults)
        return cls(inputs.home, evaluation)

    def on(self, input_path: str) -> list[DocumentScore]:
        return load_scores(self.home, self.evaluation, input_path)


@dataclass(frozen=True)
class ValueBreakdown:
    """An evaluation whose categories add up to its scores."""

    evaluation: Evaluation

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        evaluation = inputs.get(DocScores).evaluation
        if faults := consistency.breakdown_mismatches(inputs.home, evaluation):
            refuse_stale("value_breakdown", evaluation.full_name, faults)
        return cls(evaluation)


@dataclass(frozen=True)
class Summaries:
    """An evaluation whose figures follow from its documents' scores."""

    home: Home
    version: Version
    evaluation: Evaluation

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        evaluation = inputs.get(DocScores).evaluation
        if faults := consistency.summary_mismatches(inputs.home, evaluation):
            refuse_stale("summary", evaluation.full_name, faults)
        return cls(inputs.home, inputs.get(SampleList).version, evaluation)


@dataclass(frozen=True)
class AllSummaries:
    """Every evaluation of the system, for an asset whose config chooses one."""

    inputs: Inputs

    @classmethod
    def load(cls, inputs: Inputs) -> Self:
        return cls(inputs)

    def choose(self, name: str | None, input_path: str | None) -> StoredEvaluation:
        """Find `SYSTEM@N`, by default the latest, and refuse it unless all its rows are there."""
        home, version = self.inputs.home, self.inputs.version
        found = StoredEvaluation.find(home, version, name or self.inputs.system, input_path)
        chosen = Inputs(home, version, found.evaluation.system, found.evaluation)
        intact_documents(home, found.version)
        chosen.get(ValueBreakdown)
        chosen.get(Summaries)
        return found

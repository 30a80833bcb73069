"""The `token-classifier` kind: a Hugging Face checkpoint that tags each word of a document."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from PIL import Image

from cord_pipeline.formats.pages.images import load_page
from cord_pipeline.formats.pages.pdftohtml import is_xml
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import Prediction, Word
from cord_pipeline.systems.interface import NOT_HASHED, Kind, SystemUnavailable, Task
from cord_pipeline.systems.tokens.checkpoint import find_checkpoint, identify
from cord_pipeline.systems.tokens.fields import merge_tags
from cord_pipeline.systems.tokens.model import TokenModel
from cord_pipeline.systems.words import read_input


@dataclass(frozen=True)
class TokenClassifierSettings:
    checkpoint: str  # a folder, or a name on the hub
    revision: str | int | None = None  # every kind has this key; the hub takes it too
    device: str | None = field(default=None, metadata=NOT_HASHED)
    page_image: bool = True  # for the models that can look at it
    boxes: Literal["word", "segment"] | None = None  # by default, as the model's authors trained

    def __post_init__(self) -> None:
        if not self.checkpoint.strip():
            raise InputError("checkpoint is blank. Name a folder, or a model on the hub.")


class TokenClassifier:
    def __init__(self, settings: TokenClassifierSettings, folder: Path) -> None:
        checkpoint = find_checkpoint(settings.checkpoint, settings.revision, folder)
        try:
            self._model = TokenModel(checkpoint, settings.device, settings.boxes)
        except InputError as error:  # a missing extra stops the run too
            raise SystemUnavailable(str(error)) from error
        self._shows_image = settings.page_image and self._model.sees_image

    def read(self, task: Task) -> Prediction:
        if task.file is None:
            raise InputError(f"Document {task.id} has no file to read.")
        words: list[Word] = []
        tags: list[str] = []
        for number, page in enumerate(read_input(task.file, task.input_path, task.language)):
            image = _page_image(task.file, number) if self._shows_image else None
            tagged = self._model.tag_page(page, task.run, image)
            for word, (tag, probability) in zip(page.words, tagged, strict=True):
                # A value is wrong if it is misread or mistagged, so the greater doubt counts.
                reading = 1.0 if word.confidence is None else word.confidence
                words.append(word._replace(confidence=min(reading, probability)))
                tags.append(tag)
        return merge_tags(task, words, tags)


def _page_image(file: Path, number: int) -> Image.Image:
    if is_xml(file):
        raise InputError(
            "This model looks at the page, and an XML export has no picture of it. Freeze the "
            "PDF instead or, if the model was trained without images, set page_image = false."
        )
    return load_page(file, number)


def _identity(settings: TokenClassifierSettings, folder: Path) -> str:
    return identify(find_checkpoint(settings.checkpoint, settings.revision, folder))


KIND = Kind(TokenClassifierSettings, TokenClassifier, _identity, uses_keys=True)

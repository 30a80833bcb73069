"""A Hugging Face token classifier, loaded, that tags the words of a page."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from PIL import Image

from cord_pipeline.extras import require
from cord_pipeline.formats.pages.text_page import TextPage
from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.errors import InputError, some_of
from cord_pipeline.model.predictions import Box
from cord_pipeline.systems.interface import SystemUnavailable
from cord_pipeline.systems.ocr.layout import segment_boxes
from cord_pipeline.systems.tokens.checkpoint import Checkpoint
from cord_pipeline.systems.tokens.fields import standard_tag
from cord_pipeline.systems.tokens.windows import tag_in_windows

EXTRA = "token-classifier"

_LAYOUT_MODELS = ("layoutlm", "layoutlmv2", "layoutlmv3", "layoutxlm", "lilt")
_SEGMENT_MODELS = ("layoutlmv3", "lilt")  # trained with one box for all the words of a segment
_GRID = 1000


class Tagged(NamedTuple):
    tag: str
    probability: float


class TokenModel:
    def __init__(
        self, checkpoint: Checkpoint, device: str | None = None, boxes: str | None = None
    ) -> None:
        self._torch = require("torch", EXTRA)
        self._tokenizer, self._model = _load(checkpoint, device)
        config = self._model.config
        self._tags = [standard_tag(config.id2label[index]) for index in range(config.num_labels)]
        self._inputs = inspect.signature(self._model.forward).parameters
        _check_usable(checkpoint, config, "bbox" in self._inputs)
        self._by_segment = boxes == "segment" if boxes else config.model_type in _SEGMENT_MODELS

        # The tokenizers of the LayoutLM family each have their own call, but one backend.
        self._backend = self._tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # a printed "[SEP]" is text
        probe = self._backend.encode(["a"], is_pretokenized=True)
        word_positions = [index for index, word in enumerate(probe.word_ids) if word is not None]
        self._opening, self._closing = (
            probe.ids[: word_positions[0]],
            probe.ids[word_positions[-1] + 1 :],
        )
        self._room = self._longest_input() - len(self._opening) - len(self._closing)

    @property
    def sees_image(self) -> bool:
        config = self._model.config
        return "image" in self._inputs or bool(getattr(config, "visual_embed", False))

    def tag_page(self, page: TextPage, run: RunConfig, image: Image.Image | None) -> list[Tagged]:
        places = segment_boxes(page.words) if self._by_segment else [w.box for w in page.words]
        boxes = [grid_box(box, page.width, page.height) for box in places]
        seen = {} if image is None else self._image_input(image)
        return tag_in_windows(
            self._tokenise([word.text for word in page.words]),
            replace(run, max_seq_len=min(run.max_seq_len, self._room)),
            self._tokenizer.unk_token_id or 0,
            lambda window, tokens: self._tag(tokens, boxes[window.start : window.stop], seen),
        )

    def _tokenise(self, words: list[str]) -> list[list[int]]:
        encoding = self._backend.encode(words, is_pretokenized=True, add_special_tokens=False)
        tokens: list[list[int]] = [[] for _ in words]
        for word, token in zip(encoding.word_ids, encoding.ids, strict=True):
            tokens[word].append(token)
        return tokens

    def _tag(
        self, words: list[Sequence[int]], boxes: list[list[int]], seen: dict[str, Any]
    ) -> list[Tagged]:
        """A word takes the tag of its first token, the one that training labels."""
        ids, firsts = list(self._opening), []
        token_boxes = [getattr(self._tokenizer, "cls_token_box", [0] * 4)] * len(ids)
        for tokens, box in zip(words, boxes, strict=True):
            firsts.append(len(ids))
            ids += tokens
            token_boxes += [box] * len(tokens)
        ids += self._closing
        token_boxes += [getattr(self._tokenizer, "sep_token_box", [_GRID] * 4)] * len(self._closing)
        inputs = {"input_ids": ids, "attention_mask": [1] * len(ids), "bbox": token_boxes, **seen}
        batch = {
            name: self._torch.as_tensor(tensor, device=self._model.device)[None]
            for name, tensor in inputs.items()
            if name in self._inputs
        }
        with self._torch.inference_mode():
            logits = self._model(**batch).logits[0, firsts]
        if not logits.isfinite().all():
            raise InputError("The checkpoint's output is not a number; its training diverged.")
        probabilities, indexes = (part.tolist() for part in logits.softmax(-1).max(-1))
        return [
            Tagged(self._tags[index], round(probability, 4))
            for index, probability in zip(indexes, probabilities, strict=True)
        ]

    def _image_input(self, image: Image.Image) -> dict[str, Any]:
        """As the models' image processors make it, which a checkpoint often lacks."""
        import numpy as np

        side = getattr(self._model.config, "input_size", 224)
        resized = image.resize((side, side), Image.Resampling.BILINEAR)
        channels = np.asarray(resized, np.float32).transpose(2, 0, 1)
        if "image" in self._inputs:
            return {"image": channels[::-1].copy()}  # LayoutLMv2 takes BGR from 0 to 255
        return {"pixel_values": channels / 127.5 - 1}

    def _longest_input(self) -> int:
        limit: int = self._tokenizer.model_max_length
        positions = getattr(self._model.config, "max_position_embeddings", None) or -1
        if positions < 0:
            return limit
        # RoBERTa and its heirs number their positions from just past the padding token.
        embeddings = getattr(self._model.base_model, "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        return min(limit, positions - (0 if padding is None else padding + 1))


def grid_box(box: Box | None, width: float, height: float) -> list[int]:
    """The box in thousandths of the page."""
    return [
        min(max(int(_GRID * edge / side), 0), _GRID)
        for edge, side in zip(box or (0, 0, 0, 0), (width, height) * 2, strict=True)
    ]


def _load(checkpoint: Checkpoint, device: str | None) -> tuple[Any, Any]:
    torch, transformers = require("torch", EXTRA), require("transformers", EXTRA)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(checkpoint.folder or checkpoint.name)
    options = {"revision": checkpoint.commit, "trust_remote_code": False}
    try:
        model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
            source, output_loading_info=True, dtype=torch.float32, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            source, add_prefix_space=True, **options
        )
        model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()
    except Exception as error:  # each file format and backend raises its own
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which is never run. Use the 'python' kind for it."
        else:
            cause = " ".join(str(error).split())[:400]
        raise SystemUnavailable(f"The checkpoint {source} cannot be loaded: {cause}") from error
    if missing := sorted(loading["missing_keys"]):
        raise SystemUnavailable(
            f"The checkpoint {source} has no weights for {some_of(missing, 2)}, so its tags would "
            "be random. Fine-tune it for token classification first."
        )
    # Without its files, a tokenizer still loads, and turns every word into the unknown token.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise SystemUnavailable(
            f"The checkpoint {source} has no tokenizer.json. Save the tokenizer beside the model "
            "with tokenizer.save_pretrained()."
        )
    return tokenizer, model


def _check_usable(checkpoint: Checkpoint, config: Any, takes_boxes: bool) -> None:
    if all(re.fullmatch(r"LABEL_\d+", name) for name in config.id2label.values()):
        raise SystemUnavailable(
            f"The checkpoint {checkpoint.name} does not name its tags. Set id2label in its "
            "config.json, with names such as B-total."
        )
    if takes_boxes and config.model_type not in _LAYOUT_MODELS:
        raise SystemUnavailable(
            f"The checkpoint {checkpoint.name} is a '{config.model_type}' model, which takes "
            f"boxes in another form than {', '.join(_LAYOUT_MODELS)}. Use the 'python' kind."
        )

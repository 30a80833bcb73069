"""Fine-tuning that takes about a minute on one core."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from examples.two_rounds.invoices import TAGS

FROZEN_LAYERS = 4  # of DistilBERT's six
EPOCHS = 4
LEARNING_RATE = 2e-4
UNLABELLED = -100

Example = tuple[list[str], list[str]]
"""Words, and their tags."""


def fine_tune(start: str | Path, examples: Sequence[Example], out: Path) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(start)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        start, id2label=dict(enumerate(TAGS)), label2id={tag: n for n, tag in enumerate(TAGS)}
    )
    encoded = [_encode(model, tokenizer, example) for example in examples]

    upper = [*model.distilbert.transformer.layer[FROZEN_LAYERS:], model.classifier]
    trained = torch.nn.Sequential(*upper).train()
    optimizer = torch.optim.AdamW(trained.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, EPOCHS * len(encoded))
    chance = random.Random(0)
    for epoch in range(1, EPOCHS + 1):
        total = 0.0
        for states, labels in chance.sample(encoded, len(encoded)):
            loss = torch.nn.functional.cross_entropy(
                trained(states)[0], labels, ignore_index=UNLABELLED
            )
            loss.backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        print(f"  epoch {epoch}: loss {total / len(encoded):.3f}", flush=True)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def _encode(model: Any, tokenizer: Any, example: Example) -> tuple[Any, Any]:
    """What the frozen layers make of the words, which is the same in every epoch."""
    words, tags = example
    encoding = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    owners = encoding.word_ids()
    labels = [
        UNLABELLED if word is None or word == before else TAGS.index(tags[word])
        for before, word in zip([None, *owners], owners, strict=False)
    ]
    with torch.no_grad():
        layers = model.distilbert(encoding["input_ids"], output_hidden_states=True).hidden_states
    return layers[FROZEN_LAYERS], torch.tensor(labels)

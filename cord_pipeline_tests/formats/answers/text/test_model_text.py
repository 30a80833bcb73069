import json
import random
from collections import Counter

import pytest

from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.formats.records.trees import read_tree
from cord_pipeline.model.tree import tree_values

RECEIPT = {
    "seller": "Acme",
    "items": [{"name": "Tea", "price": "4.50"}, {"name": "Pie", "price": "8.00"}],
    "total": "12.50",
}
ANSWER = json.dumps(RECEIPT)
TEMPLATE = json.dumps(
    {"seller": "<name>", "items": [{"name": "<as printed on the receipt>"}], "total": "<the sum>"}
)
DRAFT = json.dumps({**RECEIPT, "seller": "Acme, or perhaps Acne", "tax": "1.00"})


def read(text):
    return read_answer("1", "default", text)


@pytest.mark.parametrize(
    "text",
    [
        f"system\nYou read receipts.\nuser\nAnswer as {TEMPLATE}\nassistant\n{ANSWER}",
        f"<|im_start|>user\nLike {DRAFT}<|im_end|>\n<|im_start|>assistant\n{ANSWER}<|im_end|>",
        f'[INST] Begin with {{"seller": [/INST] {ANSWER}',
        f"USER: ```json\n{DRAFT}\n``` ASSISTANT: {ANSWER}",
        f"user\nAs {TEMPLATE}\nmodel\n{ANSWER[1:]}",
        f"First I had {DRAFT}, which is wrong.\nFinal answer: {ANSWER}",
        f"Draft:\n```json\n{DRAFT}\n```\nThere is no tax, so: {ANSWER}",
        f"```json\n{DRAFT}\n```\nCorrected:\n```json\n{ANSWER}\n```",
        f'{{"seller": "Ac... no, again.\n```json\n{ANSWER}\n```',
        f"{ANSWER}\nThis follows the template\n{TEMPLATE}",
        f'{ANSWER}\nNote that I read {{"total": "12.50"}} from the last line.',
        f"{ANSWER}\n{ANSWER}",
        f'I see "total": 12.50 at the foot.\n{ANSWER}',
        ANSWER[1:],
        ANSWER[2:],
        f"```json\n{ANSWER[1:]}\n```",
        ANSWER.replace("}],", "}]},"),
        ANSWER.replace("}],", "}]}},"),
        ANSWER.replace('"4.50"}', '"4.50"}}'),
        ANSWER.replace('"Acme",', '"Acme"},'),
        ANSWER.replace('"Acme",', '"Acme"}\n{'),
        ANSWER.replace('"Acme",', '"Acme"}, {'),
        ANSWER + "}",
    ],
)
def test_the_whole_final_answer_is_read_and_the_repair_is_counted(text):
    answer = read(text)
    assert answer.tree == read_tree(RECEIPT)
    assert answer.repairs


@pytest.mark.parametrize(
    "text",
    [
        f"<think>End with </think>, then {DRAFT}</think>{ANSWER}",
        f"<reasoning>{DRAFT}</reasoning>\n{ANSWER}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{ANSWER}",
        f"Assistant: {ANSWER}",
    ],
)
def test_reasoning_that_is_marked_as_such_needs_no_repair(text):
    answer = read(text)
    assert (answer.tree, answer.repairs) == (read_tree(RECEIPT), ())


@pytest.mark.parametrize("value", ["ASSISTANT: Mary", "</think>", 'a}, "b": {'])
def test_a_marker_within_a_value_is_text(value):
    assert read(f"Here: {json.dumps({'a': value})}").tree == {"a": [value]}


@pytest.mark.parametrize(
    "text",
    [
        f"user\nAnswer like {DRAFT}\nassistant\nI cannot read this.",
        f"user\nAnswer like {DRAFT}\nassistant\n",
        f"Answer as {TEMPLATE}. I cannot read this.",
        f"Draft: {DRAFT}\nFinal: {ANSWER[:60]}",
        ANSWER.removeprefix('{"seller":'),
        ANSWER[1:-1],
        ANSWER.replace("}],", "}]}"),
    ],
)
def test_no_template_draft_or_row_stands_in_for_an_answer_that_is_not_there(text):
    assert (read(text).status, read(text).err_kind) == ("failed", "unreadable answer")


def random_tree(rng, depth=0):
    tree = {}
    for _ in range(rng.randint(1, 4)):
        kind = rng.random() if depth < 2 else 1
        if kind < 0.25:
            value = [random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3))]
        else:
            value = random_tree(rng, depth + 1) if kind < 0.4 else f"v{rng.randrange(10**6)}"
        tree[f"k{rng.randrange(10**6)}"] = value
    return tree


def texts(tree):
    return Counter(value.text for value in tree_values(tree))


def test_json_with_one_bracket_or_comma_more_or_less_keeps_every_value_or_fails():
    rng, outcomes = random.Random(0), Counter()
    for _ in range(3000):
        tree = random_tree(rng)
        text = json.dumps(tree, indent=rng.choice([None, 1]))
        at = rng.choice([index for index, mark in enumerate(text) if mark in "{}[],"])
        damaged = text[:at] + rng.choice(["", *(mark + text[at] for mark in "{}[]")])
        damaged = rng.choice(["{}", "```json\n{}\n```", "Here:\n{}\nDone."]).format(
            damaged + text[at + 1 :]
        )
        answer = read(damaged)
        outcomes[answer.status] += 1
        if answer.status != "failed":
            assert texts(answer.tree) == texts(read_tree(tree)), damaged
            assert answer.repairs or answer.tree == read_tree(tree), damaged
    assert outcomes["answered"] > 600


def test_json_that_is_cut_anywhere_is_never_read_in_silence():
    rng = random.Random(1)
    for _ in range(1500):
        text = json.dumps(random_tree(rng))
        cut = rng.randrange(1, len(text) - 1)
        assert read(text[:cut]).status == "failed", text[:cut]
        end = read(text[cut:])
        assert end.status == "failed" or end.repairs, text[cut:]

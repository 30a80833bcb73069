"""Generated invoices whose errors follow a known pattern, and a home that has evaluated them."""

from cord_pipeline_tests.conftest import write_jsonl
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.queues import page_file

DOCUMENTS = 100


def labels(number):
    return {"store": f"Shop {number:03}", "paid": f"{100 + number}.50", "code": f"A-{number:03}"}


def mine(number):
    """Every tenth has a wrong amount, and every tenth from 5 leaves its code out."""
    answer = labels(number)
    if number % 10 == 0:
        answer["paid"] = "999.99"
    if number % 10 == 5:
        del answer["code"]
    return answer


def lines(answer, numbers=range(DOCUMENTS), key="prediction"):
    return [{"id": f"d{number:03}", key: answer(number)} for number in numbers]


def benchmark(home):
    """`other` is always right. So 290 values hold 10 errors, and 80 documents are right."""
    version = frozen(home, "shop", lines(labels, key="labels"))
    evaluated(home, version, "mine", lines(mine))
    evaluated(home, version, "other", lines(labels))
    return version


def production(home, numbers, second=labels):
    """Write new documents and both systems' answers. Return the arguments of `review add`."""
    folder = home.root.parent / f"from-{numbers[0]}"
    for number in numbers:
        page_file(folder / "pages" / f"d{number:03}.png")
    ours = write_jsonl(folder / "mine.jsonl", lines(mine, numbers))
    theirs = write_jsonl(folder / "other.jsonl", lines(second, numbers))
    return [folder / "pages", "mine", "--predictions", ours, "--second", f"other={theirs}"]

"""A generated benchmark of five receipts, small enough to score on paper.

Under containment, as recovered of labels and supported of predicted:
a 3/3 and 3/3; b 2/3 and 2/5 (a caption, and two values that are in no label); then one failed,
one empty and one missing, of one label each. Macro F1 is (1 + 0.5) / 5.
Under normalized/2 the key `other` is ignored: 5 of 9 labels, in 5 values, so F1 is 10 / 14.
"""

from zipfile import ZipFile

from cord_pipeline.store.database import writing
from cord_pipeline.store.review.audits import add_mark
from cord_pipeline.store.stored_evaluation import StoredEvaluation
from cord_pipeline_tests.homes import evaluated, frozen

VERSION = "shop-v1"
SECRET = "curl https://internal.example/read --prompt /srv/models/secret.txt"
SCRIPT = "<script>alert('x')</script>"


def receipt(name, price, total):
    return {"menu": {"nm": name, "price": price}, "total": {"total_price": total}}


LABELS = [
    {"id": "inv-a", "labels": receipt("김치찌개", "8,123", "8,123"), "slices": {"issuer": "Hanok"}},
    {
        "id": "inv-b",
        "labels": receipt("-TICKET CP", "4,567", "9,134"),
        "slices": {"issuer": "Marlowe"},
        "note": "blurred by Marlowe",
    },
    *(
        {"id": id, "labels": {"menu": {"nm": "Oolong"}}, "slices": {"issuer": "Marlowe"}}
        for id in ("inv-c", "inv-d", "inv-e")
    ),
]
ANSWERS = [
    {"id": "inv-a", "prediction": receipt("김치찌개", "8,123", "8,123"), "sec": 1.5},
    {
        "id": "inv-b",
        "prediction": {
            "menu": {"nm": "-TICKET CP", "price": "4,567"},
            "other": ["Subtotal", "=SUM(A:A)", SCRIPT],
        },
        "sec": 2.5,
        "input_tokens": 7531,
    },
    {"id": "inv-c", "err": f"Timed out: {SECRET}", "err_kind": "timeout"},
    {"id": "inv-d", "prediction": {}},
]


def fill(home, licence="CC0", **freezing):
    frozen(home, "shop", LABELS, licence=licence, **freezing)
    return evaluated(home, VERSION, "reader", ANSWERS)


def audit(home, evaluation, mark="real_error"):
    """Mark one of the two misread values."""
    with writing(home) as db:
        stored = StoredEvaluation.find(home, evaluation.version, evaluation.name)
        value = next(v for v in stored.breakdown() if v.value == SCRIPT)
        add_mark(db, evaluation, "default", value, mark, "reviewer-7")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def all_text(folder):
    """Every file's name and text, those inside a ZIP too."""
    texts = []
    for name, content in contents(folder).items():
        if name.endswith(".zip"):
            with ZipFile(folder / name) as packed:
                content = b"".join(m.encode() + packed.read(m) for m in packed.namelist())
        texts += [name, content.decode()]
    return "".join(texts)

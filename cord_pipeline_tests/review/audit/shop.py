"""A small benchmark to audit, and the requests that the audit pages send."""

import html
import re

from cord_pipeline.model.tree import plain_tree
from cord_pipeline.store.database import reading
from cord_pipeline.store.versions import load_documents
from cord_pipeline_tests.homes import evaluated, frozen
from cord_pipeline_tests.review.queues import page_file, send

MINE = "/audit/shop-v1/evaluations/mine@1/default"
LABELS = "/audit/shop-v1/labels"


def receipt(first="Tea", second="Pie", total="3,000"):
    menu = [{"nm": first, "price": "1,000"}, {"nm": second, "price": "2,000"}]
    return {"menu": menu, "total": {"total_price": total}}


def shop(home, *trees):
    """The documents are a, b and so on, and only a has an image."""
    page_file(home.root.parent / "a.png")
    records = [{"id": name, "labels": tree} for name, tree in zip("abcdef", trees, strict=False)]
    records[0]["file_name"] = "a.png"
    return frozen(home, "shop", records)


def answered(home, system, *trees):
    lines = [{"id": name, "prediction": tree} for name, tree in zip("abcdef", trees, strict=False)]
    return evaluated(home, "shop-v1", system, lines)


def misread_shop(home):
    """Three misread values: two in a, none in b, one in c."""
    shop(home, receipt(), receipt(), receipt())
    return answered(home, "mine", receipt("Tee", "Pue"), receipt(), receipt("Tia"))


def labels_of(home, version):
    with reading(home) as db:
        return [plain_tree(each.labels) for each in load_documents(db, version)]


def mark(client, given, path="menu[0].nm", text="Tee", at=f"{MINE}/documents/0", **more):
    request = {"path": path, "text": text, "mark": given, "reviewer": "Ann", **more}
    return send(client, f"{at}/marks", request)


def mend(client, path, text, decision="accepted", at=f"{LABELS}/0", **more):
    request = {"path": path, "text": text, "decision": decision, "reviewer": "Ann", **more}
    return send(client, f"{at}/mends", request)


def shown_digest(client, at=LABELS):
    found = re.search(r'data-digest="(\w+)"', client.get(at).text)
    return found[1] if found else ""


def freeze_next(client, base="shop-v1", at=LABELS, digest=None):
    seen = {"base": base, "digest": digest or shown_digest(client, at)}
    return client.post(f"{at}/freeze", json=seen)


def text_of(markup):
    spaced = re.sub(r"<[^>]+>", " ", re.sub("</?mark>", "", markup))
    return " ".join(html.unescape(spaced).split())


def table(client, address):
    """The text of each row below the titles."""
    page = client.get(address).raise_for_status().text
    return [text_of(row) for row in re.findall(r"<tr>\s*<td.*?</tr>", page, re.DOTALL)]

"""Responses written by hand in the shapes that their makers document."""

import json
import re

import pytest

from cord_pipeline import score
from cord_pipeline.formats.answers.answer_reader import read_answer
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.reading import ReadingOptions

LABELS = {
    "seller": "Acme",
    "total": "1,250.50",
    "date": "2024-03-04",
    "items": [{"name": "Tea", "price": "4.50"}, {"name": "Pie", "price": "8.00"}],
}
ROWS = [("Tea", 4.5), ("Pie", 8.0)]


def expense(kind, text, confidence=99.0, **more):
    box = {"Left": 0.5, "Top": 0.25, "Width": 0.25, "Height": 0.25}
    value = {"Text": text, "Confidence": confidence, "Geometry": {"BoundingBox": box}}
    return {"Type": {"Text": kind}, "ValueDetection": value, "PageNumber": 2, **more}


TEXTRACT = {
    "DocumentMetadata": {"Pages": 2},
    "ExpenseDocuments": [
        {
            "SummaryFields": [
                expense("NAME", "Acme", GroupProperties=[{"Types": ["VENDOR"], "Id": "1"}]),
                expense("NAME", "Bolt", GroupProperties=[{"Types": ["RECEIVER"], "Id": "2"}]),
                expense("VENDOR_NAME", "Acme"),
                expense("AMOUNT_DUE", "$1,250.50", 87.5),
                expense("INVOICE_RECEIPT_DATE", "4 March 2024"),
                expense("OTHER", "12", LabelDetection={"Text": "Table no.:"}),
            ],
            "LineItemGroups": [
                {
                    "LineItems": [
                        {
                            "LineItemExpenseFields": [
                                expense("ITEM", name),
                                expense("PRICE", f"{price:.2f}"),
                                expense("EXPENSE_ROW", f"{name} {price:.2f}"),
                            ]
                        }
                        for name, price in ROWS
                    ]
                }
            ],
        }
    ],
}
TEXTRACT_MAP = {
    "VENDOR_NAME": "seller",
    "AMOUNT_DUE": "total",
    "INVOICE_RECEIPT_DATE": "date",
    "line_items.ITEM": "items.name",
    "line_items.PRICE": "items.price",
}


def azure(field, polygon, array="array", row="object"):
    rows = [
        field(row, {"Description": field("string", n), "Amount": field("currency", {"amount": p})})
        for n, p in ROWS
    ]
    total = field("currency", {"amount": 1250.5, "currencyCode": "EUR"}) | {
        "content": "1.250,50 €",
        "confidence": 0.875,
        "boundingRegions": [{"pageNumber": 2, "polygon": polygon}],
    }
    fields = {
        "VendorName": field("string", "Acme"),
        "InvoiceTotal": total,
        "InvoiceDate": field("date", "2024-03-04") | {"content": "04/03/24"},
        "Items": field(array, rows),
    }
    pages = [{"pageNumber": n, "width": 8, "height": 12, "unit": "inch"} for n in (1, 2)]
    return {"modelId": "prebuilt-invoice", "pages": pages, "documents": [{"fields": fields}]}


AZURE = {
    "status": "succeeded",
    "analyzeResult": azure(
        lambda kind, value: {"type": kind, f"value{kind.title()}": value}, [4, 3, 6, 3, 6, 6, 4, 6]
    ),
}
FORM_RECOGNIZER = azure(
    lambda kind, value: {"value_type": kind, "value": value},
    [{"x": x, "y": y} for x, y in [(4, 3), (6, 3), (6, 6), (4, 6)]],
    "list",
    "dictionary",
)
AZURE_MAP = {
    "VendorName": "seller",
    "InvoiceTotal": "total",
    "InvoiceDate": "date",
    "Items.Description": "items.name",
    "Items.Amount": "items.price",
}

CORNERS = [{"x": 0.5, "y": 0.25}, {"x": 0.75, "y": 0.5}]
DOCUMENT_AI = {
    "document": {
        "text": "…",
        "entities": [
            {
                "type": "supplier_name",
                "mentionText": "Acme",
                "normalizedValue": {"text": "ACME Inc"},
            },
            {
                "type": "total_amount",
                "mentionText": "1.250,50",
                "confidence": 0.875,
                "normalizedValue": {"moneyValue": {"units": "1250", "nanos": 500000000}},
                "pageAnchor": {
                    "pageRefs": [{"page": "1", "boundingPoly": {"normalizedVertices": CORNERS}}]
                },
            },
            {
                "type": "invoice_date",
                "mentionText": "04/03/24",
                "normalizedValue": {"dateValue": {"year": 2024, "month": 3, "day": 4}},
            },
            *(
                {
                    "type": "line_item",
                    "mentionText": f"{name} {price}",
                    "properties": [
                        {"type": "line_item/description", "mentionText": name},
                        {"type": "line_item/amount", "mentionText": f"{price:.2f}"},
                    ],
                }
                for name, price in ROWS
            ),
        ],
    }
}
DOCUMENT_AI_MAP = {
    "supplier_name": "seller",
    "total_amount": "total",
    "invoice_date": "date",
    "line_item.description": "items.name",
    "line_item.amount": "items.price",
}


def snake(content):
    """As an SDK spells it. The names of Azure's fields are data, and stay."""
    if isinstance(content, list):
        return list(map(snake, content))
    if not isinstance(content, dict):
        return content
    names = {part for key in AZURE_MAP for part in key.split(".")}
    return {
        key if key in names else re.sub(r"(?<=.)([A-Z])", r"_\1", key).lower(): snake(value)
        for key, value in content.items()
    }


RESPONSES = [
    (TEXTRACT, TEXTRACT_MAP),
    (snake(TEXTRACT), TEXTRACT_MAP),
    (AZURE, AZURE_MAP),
    (snake(AZURE["analyzeResult"]), AZURE_MAP),
    (snake(FORM_RECOGNIZER), AZURE_MAP),
    (DOCUMENT_AI, DOCUMENT_AI_MAP),
    (
        json.loads(json.dumps(snake(DOCUMENT_AI["document"])).replace('"type"', '"type_"')),
        DOCUMENT_AI_MAP,
    ),
]


@pytest.mark.parametrize(("response", "maps"), RESPONSES)
def test_a_response_scores_with_maps_alone(tmp_path, response, maps):
    (tmp_path / "inv1.json").write_text(json.dumps(response))
    wrapped = [{"id": "inv1", "sec": 1, "response": response}]
    for source in (tmp_path, tmp_path / "inv1.json", {"inv1": response}, wrapped):
        assert score({"inv1": LABELS}, source, map=maps, protocols="normalized").headline == 1


@pytest.mark.parametrize(("response", "maps"), RESPONSES)
def test_a_value_has_its_confidence_and_its_box_in_shares_of_the_page(response, maps):
    answer = read_answer("1", "default", response, options=ReadingOptions(map=maps))
    assert answer.confidences["total"] == (0.875,)
    assert answer.boxes["total"] == ((0.5, 0.25, 0.75, 0.5), 1)
    assert answer.repairs == ()


@pytest.mark.parametrize(("response", "maps"), [RESPONSES[2], RESPONSES[5]])
def test_without_maps_there_is_no_score_and_the_maps_are_suggested(response, maps):
    with pytest.raises(InputError) as error:
        score({"inv1": LABELS}, {"inv1": response})
    assert dict(re.findall(r"--map (\S+)=(\S+)", str(error.value))) == maps


def test_textracts_parties_and_captions_name_their_fields():
    tree = read_answer("1", "default", TEXTRACT).tree
    assert (tree["RECEIVER_NAME"], tree["OTHER_Table_no"]) == (["Bolt"], ["12"])


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"Blocks": [{"BlockType": "PAGE"}]}, "Save the response of AnalyzeExpense"),
        ({**TEXTRACT, "NextToken": "abc"}, "one part of a Textract result"),
        ({"analyzeResult": {"modelId": "prebuilt-layout"}}, "names no fields"),
        ({"status": "running", "createdDateTime": "2024"}, "did not answer 1 of 1"),
        ({**DOCUMENT_AI["document"], "shardInfo": {"shardCount": "2"}}, "one shard"),
    ],
)
def test_a_response_without_the_whole_answer_is_refused(response, message):
    with pytest.raises(InputError, match=message):
        score({"inv1": LABELS}, {"inv1": response})


def test_a_total_that_textract_finds_with_and_without_its_currency_counts_once():
    totals = [
        {"Type": {"Text": "TOTAL"}, "ValueDetection": {"Text": text, "Confidence": confidence}}
        for text, confidence in (("12.50", 80), ("$ 12.50", 99), ("1.250", 70))
    ]
    response = {"ExpenseDocuments": [{"SummaryFields": totals}]}
    assert read_answer("1", "default", response).tree == {"TOTAL": ["$ 12.50", "1.250"]}

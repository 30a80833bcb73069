"""Generated benchmarks, and answers with known damage."""

KEYS = ("number", "seller", "buyer", "total")


def labels(issuers, input_path=None):
    """`issuers` gives each one's number of documents."""
    return [
        {
            "id": f"{issuer}-{index}",
            "input_path": input_path,
            "slices": {"issuer": issuer},
            "labels": {key: f"{key} of {issuer} {index}" for key in KEYS},
        }
        for issuer, count in issuers.items()
        for index in range(count)
    ]


def answers(records, **wrong):
    """`wrong` names, for an issuer, the keys that are answered wrongly."""
    return [
        {
            "id": record["id"],
            "input_path": record["input_path"],
            "prediction": record["labels"]
            | dict.fromkeys(wrong.get(record["slices"]["issuer"], ()), "???"),
        }
        for record in records
    ]


def keyless(records):
    return [{"id": each["id"], "text_blocks": list(each["labels"].values())} for each in records]

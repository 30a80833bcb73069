import pytest

from cord_pipeline.demo.receipts import write_receipts
from cord_pipeline.formats.labels import read_labels


@pytest.fixture(scope="package")
def labels_path(tmp_path_factory):
    return write_receipts(tmp_path_factory.mktemp("receipts"), count=12, seed=0)


@pytest.fixture(scope="package")
def receipts(labels_path):
    return read_labels(labels_path)

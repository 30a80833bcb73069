import pytest

from cord_pipeline.demo import degraded
from cord_pipeline.formats.pages.images import load_pages
from cord_pipeline.model.config import ScoringConfig
from cord_pipeline.scoring.breakdown.categories import break_down, schema_of
from cord_pipeline.scoring.protocols.containment import judge
from cord_pipeline.systems.ocr.reader import read_pages


def test_a_generated_receipt_reads_whole_and_its_degraded_copy_does_not(receipts):
    pytest.importorskip("rapidocr")
    receipt, config = receipts[2], ScoringConfig()
    sharp = read_pages(receipt.id, load_pages(receipt.source))
    assert judge(receipt, sharp, config)[0].recall == 1
    assert [cell.text for cell in sharp.cells if cell.header] == ["Item", "Qty", "Price", "Amount"]
    categories = {row.category for row in break_down(receipt, sharp, config, schema_of(receipts))}
    assert categories == {"match", "caption", "header_footer"}
    assert judge(receipt, degraded.read(receipt.source), config)[0].recall < 0.9

from cord_pipeline.comparison.slices import slice_scores
from cord_pipeline.model.documents import Document
from cord_pipeline.model.scores import DocumentScore


def test_a_slice_pools_its_documents_by_id_and_may_be_undefined():
    shops = {"1": "a", "2": "a", "3": "b"}
    documents = [Document(each, {}, slices={"shop": shop}) for each, shop in shops.items()]
    counts = [("3", 0, 0), ("2", 2, 8), ("1", 2, 2)]
    scores = [DocumentScore(each, "fields/1", *own) for each, *own in counts]
    assert slice_scores(documents, scores) == [("shop=a", 2, 0.4), ("shop=b", 1, None)]

"""How many of a round's answers break each rule. It needs no labels."""

from collections import Counter
from collections.abc import Sequence

from cord_pipeline.formats.config import Config
from cord_pipeline.model.predictions import Prediction
from cord_pipeline.review.rules.checking import check_tree
from cord_pipeline.review.rules.settings import configured_rules, suggest_rule_set, with_rule_set


def broken_rules(config: Config, answers: Sequence[Prediction]) -> dict[str, int] | None:
    """Count the documents that break each rule, as `total (sum)`. None where no rule applies."""
    keys = {value.key for answer in answers for value in answer.values()}
    rules = with_rule_set(configured_rules(config), suggest_rule_set(keys))
    if not rules.keys:
        return None
    counts: Counter[str] = Counter()
    for answer in answers:
        violations = check_tree(answer.tree, rules) if answer.tree else []
        counts.update(sorted({f"{broken.key} ({broken.kind})" for broken in violations}))
    return dict(counts.most_common())

"""One file a protocol; totals; the causes and categories of lost points."""

"""Generated receipts for the demo."""

"""The benchmark page's evidence: several disclosure folders, and what follows from them together.

`verify` writes its files again and compares them, so their text is part of format 2.
"""

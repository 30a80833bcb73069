"""How much the readers take. `docs/reference/formats.md` states the same figures."""

MAX_FILE_BYTES = 2 * 1024**3  # Parquet is read a few rows at a time, and has no limit
MAX_WORKBOOK_BYTES = 1024**3  # unpacked
MAX_ANSWER_CHARACTERS = 16 * 1024**2  # one document's model text, or one table cell
MAX_NESTING = 32
MAX_VALUES = 250_000  # in one tree
MAX_BLOCKS = 100_000  # cells, text blocks, words or tags of one document
MAX_VALUE_CHARACTERS = 100_000
MAX_NAME_CHARACTERS = 1_000  # a key or an id

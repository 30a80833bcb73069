"""The built-in `ocr` reader."""

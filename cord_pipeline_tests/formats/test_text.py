import os
import threading

import pytest

from cord_pipeline.formats.limits import MAX_FILE_BYTES
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError

KOREAN = "id,상호\n1,김밥천국 4,500원\n"
WESTERN = "id,seller\n1,Größe Müller „Café“ 12 €\n"


def saved(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        *((KOREAN, codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp949")),
        *((WESTERN, codec) for codec in ("utf-16-le", "utf-16-be", "cp1252")),
        ("1,4500원\n", "cp949"),
        ("1,Ärger\n", "cp1252"),
    ],
)
def test_the_encoding_is_told_from_the_bytes(tmp_path, text, codec):
    assert read_text(saved(tmp_path, text.encode(codec))) == text


@pytest.mark.parametrize(
    ("text", "codec"),
    [("1,Москва", "cp1251"), ("1,東京の店", "cp932"), ("1,ÄÖ", "cp1252")],
)
def test_an_encoding_that_cannot_be_told_is_asked_for(tmp_path, text, codec):
    path = saved(tmp_path, text.encode(codec))
    with pytest.raises(InputError, match=r"--encoding.*cp949.*cp1252"):
        read_text(path)
    assert read_text(path, codec) == text


def test_utf8_with_a_stray_byte_is_not_taken_for_windows_1252(tmp_path):
    with pytest.raises(InputError, match="cannot be told"):
        read_text(saved(tmp_path, "Müller Café ".encode() + b"\xe9"))


def test_a_named_encoding_leaves_a_unicode_file_alone(tmp_path):
    assert read_text(saved(tmp_path, KOREAN.encode()), "cp1252") == KOREAN


def test_every_line_end_reads_as_a_newline(tmp_path):
    assert read_text(saved(tmp_path, b"a\r\nb\rc\n")) == "a\nb\nc\n"


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[KOREAN.encode("cp949")], daemon=True).start()
    assert read_text(pipe) == KOREAN


def test_what_is_no_text_file_is_refused_with_the_cause(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="not a text file"):
        read_text(path := saved(tmp_path, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"))
    with pytest.raises(InputError, match="'korean-ish' is no text encoding"):
        read_text(path, "korean-ish")
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 2 GB"):
        read_text(path)

import os
import threading

import pytest

from cord_pipeline.formats.limits import MAX_FILE_BYTES
from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import InputError

KOREAN = "id,상호\n1,김밥천국 4,500원\n"
WESTERN = "id,seller\n1,Größe Müller „Café“ 12 €\n"
PLAIN = "7,Acme Ltd,4500.50\n" * 9


def saved(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        *((KOREAN, codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp949")),
        *((WESTERN, codec) for codec in ("utf-16-le", "utf-16-be", "cp1252")),
        ("1,4500원\n", "cp949"),
        *((f"1,{word}\n", "cp1252") for word in ("Ärger", "Größe", "McDonald’s", "£5", "20°C")),
        *((f"{PLAIN}1,{word}\n{PLAIN}", "cp949") for word in ("김", "이마트", "똠얌꿍")),
        *((f"{PLAIN}1,{word}\n", "utf-8") for word in ("£5", "a\0b", "\x1b[0m", "원\x1a")),
    ],
)
def test_the_encoding_is_told_from_the_bytes(tmp_path, text, codec):
    assert read_text(saved(tmp_path, text.encode(codec))) == text


@pytest.mark.parametrize(
    ("text", "codec"),
    [("1,Москва", "cp1251"), ("1,東京の店", "cp932"), ("1,ÄÖ", "cp1252")],
)
def test_another_encoding_can_be_named(tmp_path, text, codec):
    assert read_text(saved(tmp_path, text.encode(codec)), codec) == text


def test_utf8_with_a_stray_byte_is_not_taken_for_windows_1252(tmp_path):
    with pytest.raises(InputError, match=r"not utf-8 throughout.*--encoding"):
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

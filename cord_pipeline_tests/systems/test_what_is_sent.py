"""Records all that each kind of system is sent, and looks for the label in it."""

import base64
import re

import pytest

from cord_pipeline.model.config import RunConfig
from cord_pipeline.model.documents import Document
from cord_pipeline.store.blobs import store_blob
from cord_pipeline.systems.tasks import make_tasks
from cord_pipeline_tests.formats.pages.form_pdfs import hide_everywhere, write_form
from cord_pipeline_tests.formats.pages.test_hidden_content import SECRET, unpacked
from cord_pipeline_tests.systems.loopback import serving
from cord_pipeline_tests.systems.rigs import answers_of, configure, python_system, shell_system

PLACEHOLDERS = "{document},{input_path},{cap}"
RECORDER = """
    import dataclasses, os, sys

    def read(document, task):
        # The id is given only to a function that asks for the task, to find its work by.
        told = [document, dataclasses.replace(task, id=""), os.environb, sys.argv, os.getcwd()]
        with open("sent", "wb") as sent:
            sent.write(repr([*told, os.listdir(document.parent)]).encode() + document.read_bytes())
        return {"total": task.id}
"""


def tasks(folder, run):
    """The label is in the file's hidden parts, its name and folder, the id, a slice and a note."""
    pdf = hide_everywhere(write_form(folder / "a.pdf", "Ada"), SECRET)
    name = f"{SECRET}/{SECRET}.pdf"
    frozen = folder / store_blob(folder, pdf, name).name
    attributes = {"slices": {"issuer": SECRET}, "note": SECRET, "file_name": name}
    return make_tasks([Document(SECRET, {"total": [SECRET]}, source=frozen, **attributes)], run)


def command(folder, run):
    script = '{ echo "$@"; env; pwd; ls "$(dirname "$1")"; cat "$1"; } > sent; echo {}'
    system = shell_system(folder, script, command=["./read", "{document}", PLACEHOLDERS])
    answers_of(system, tasks(folder, run))
    return (folder / "sent").read_bytes()


def function(folder, run):
    answers = answers_of(python_system(folder, RECORDER), tasks(folder, run))
    assert answers[SECRET].tree == {"total": [SECRET]}
    return (folder / "sent").read_bytes()


def posted(folder, run, address, **table):
    reply = {"choices": [{"message": {"content": '{"total": "1"}'}, "finish_reason": "stop"}]}
    with serving(lambda _: reply) as service:
        query = f"/?of={PLACEHOLDERS}" if address == "url" else ""
        answers_of(configure(folder, **{address: service.url + query}, **table), tasks(folder, run))
    return b"".join(f"{r.path}{r.headers}".encode() + r.body for r in service.requests)


def form(folder, run):
    return posted(folder, run, "url", kind="http", form={"of": PLACEHOLDERS})


def raw_body(folder, run):
    return posted(folder, run, "url", kind="http", body="raw")


@pytest.mark.parametrize("record", [command, function, form, raw_body])
def test_a_system_is_sent_no_label_unless_the_frozen_config_allows_it(tmp_path, record):
    sent = unpacked(record(tmp_path, RunConfig()))
    assert b"%PDF-" in sent and b"(Ada)" in sent
    assert SECRET.encode() not in sent
    sent = unpacked(record(tmp_path, RunConfig(attachments=True, file_names=True)))
    assert f"<total>{SECRET}".encode() in sent and f"{SECRET}.pdf".encode() in sent


def test_a_vision_model_is_sent_no_label(tmp_path):
    pytest.importorskip("openai")
    sent = posted(tmp_path, RunConfig(), "base_url", kind="openai", model="vlm")
    [picture] = map(base64.b64decode, re.findall(rb"base64,([^\"]+)", sent))
    assert picture.startswith(b"\x89PNG")
    assert SECRET.encode() not in sent + picture


def test_a_command_that_asks_for_the_id_gets_it(tmp_path):
    arguments = ["./read", "{document}", "{document_id}"]
    system = shell_system(tmp_path, """printf '{"total": "%s"}' "$2" """, command=arguments)
    assert answers_of(system, tasks(tmp_path, RunConfig()))[SECRET].tree == {"total": [SECRET]}


def test_a_pdf_that_cannot_be_cleaned_fails_alone_and_is_not_sent(tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4\n1 0 obj (SECRET)")
    cut = make_tasks([Document("cut", {}, source=tmp_path / "cut.pdf")], RunConfig())
    system = shell_system(tmp_path, """cat "$1" >> sent; echo '{"total": "1"}'""")
    answers = answers_of(system, cut + tasks(tmp_path, RunConfig()))
    assert "attachments = true" in answers["cut"].err and not answers[SECRET].err
    assert b"SECRET" not in (tmp_path / "sent").read_bytes()

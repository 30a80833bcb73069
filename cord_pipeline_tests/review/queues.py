"""Filling a review queue, and serving it."""

import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from uuid import uuid4

import uvicorn
from PIL import Image

from cord_pipeline.formats.answers.predictions import read_predictions
from cord_pipeline.model.documents import Document
from cord_pipeline.review.queue.editing import EditRequest, FieldEdit, apply_edit, load_review
from cord_pipeline.review.queue.intake import queue_answers
from cord_pipeline.review.rules.settings import Rules
from cord_pipeline.store.database import reading, writing
from cord_pipeline.web.app import create_app
from cord_pipeline_tests.conftest import COMMAND

RECEIPT = {
    "menu": [{"nm": "Tea", "price": "1,000"}, {"nm": "Pie", "price": "2,000"}],
    "total": {"total_price": "3,000"},
}


def page_file(path, pages=1):
    """An image whose bytes depend on its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (Image.new("L", (400, 600), 255 - page) for page in range(pages))
    first.putdata(list(path.name.encode()))
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
    return path


def queued(home, answers, system="mine", slices=None, pages=1):
    """`answers` are lines of a predictions file. They take the next numbers, from 1."""
    predictions = read_predictions(answers)
    documents = []
    for prediction in predictions:
        name = prediction.id.encode().hex() + (".png" if pages == 1 else ".tiff")
        file = page_file(home.root.parent / "pages" / name, pages)
        documents.append(
            Document(prediction.id, {}, slices=slices or {}, file_name=name, source=file)
        )
    return queue_answers(home, system, documents, predictions)


def review_of(home, number):
    with reading(home) as db:
        return load_review(db, number)


def act(home, number, action, *fields, reviewer="Ann", text=None, values=None, **more):
    """One step of a reviewer who sees the document as it is. Fields are given by number."""
    with writing(home) as db:
        review = load_review(db, number)
        known = review.fields()
        chosen = [field for wanted in fields for field in known if field.number == wanted]
        edits = [FieldEdit(field.id, text=text, seen=field.text) for field in chosen]
        if action == "add":
            edits = [FieldEdit(str(uuid4()), key, typed) for key, typed in values.items()]
            more["beside"] = chosen[0].id if chosen else None
            more["seen_fields"] = [field.id for field in known]
        if action == "undo":
            mine = [step.id for step in review.standing if step.reviewer == reviewer]
            more.setdefault("undoes", mine[-1] if mine else None)
        more.setdefault("confirmed", action == "finish")
        apply_edit(db, number, str(uuid4()), EditRequest(action, reviewer, edits, **more), Rules())
        return load_review(db, number)


def send(client, address, content, change_id=None):
    """Post a change as the outbox does."""
    return client.post(address, json=content, headers={"Change-Id": change_id or str(uuid4())})


@contextmanager
def serving(home):
    """Yield the app's address. It listens before the thread starts, so no wait is needed."""
    server = uvicorn.Server(uvicorn.Config(create_app(home), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(60)


@contextmanager
def review_command():
    arguments = [*COMMAND, "review", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.kill()

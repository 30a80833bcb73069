import json
import sys

import pytest

from cord_pipeline_tests.homes import frozen

# It answers with the document's own text, notes each call, and fails while `broken` lists it.
READER = """
import json, pathlib, sys
here, text = pathlib.Path(__file__).parent, pathlib.Path(sys.argv[1]).read_text()
with open(here / "calls", "a") as calls:
    print(text, file=calls)
if (here / "broken").exists() and text in (here / "broken").read_text().split():
    sys.exit("cannot read this one")
print(json.dumps({"t": text}))
"""


def text_documents(folder, texts, **more):
    for text in texts:
        (folder / f"{text}.txt").write_text(text)
    return [{"id": t, "file_name": f"{t}.txt", "labels": {"t": t}, **more} for t in texts]


def configure_reader(home, folder, extra=""):
    (folder / "reader.py").write_text(READER)
    command = json.dumps([sys.executable, "-S", str(folder / "reader.py"), "{document}"])
    home.root.mkdir(exist_ok=True)
    table = f'[systems.mine]\nkind = "command"\ncommand = {command}\nretries = 0\n{extra}\n'
    (home.root / "config.toml").write_text(table)


@pytest.fixture
def calls(home, tmp_path):
    """Configures the system `mine`. Gives the documents that it read since it was last asked."""
    configure_reader(home, tmp_path)

    def since():
        log = tmp_path / "calls"
        read = log.read_text().split() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(read)

    return since


@pytest.fixture
def abc(home, tmp_path):
    return frozen(home, "b", text_documents(tmp_path, "abc"))

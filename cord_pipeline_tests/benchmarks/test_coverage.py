from cord_pipeline.benchmarks.coverage import cautions
from cord_pipeline.model.documents import Document
from cord_pipeline.model.progress import no_progress
from cord_pipeline_tests.benchmarks.templates import draw_till_roll


def test_a_cropped_duplicate_is_found_among_thousands_of_files(home, tmp_path):
    draw_till_roll().save(tmp_path / "a.png")
    draw_till_roll().crop((9, 20, 390, 550)).save(tmp_path / "b.png")
    files = [tmp_path / "a.png", tmp_path / "b.png"]
    for number in range(2001):
        files.append(tmp_path / f"{number}.txt")
        files[-1].write_text(f"note {number}")
    documents = [Document(file.stem, {"total": ["1"]}, source=file) for file in files]
    assert "Duplicates, which count twice: a = b." in cautions(home, documents, [], no_progress)

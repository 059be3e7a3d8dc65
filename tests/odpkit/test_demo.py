import pytest

from crawler import InputError, crawl_status, import_catalog
from odpkit import run_demo


def test_the_demo_runs_every_stage_and_runs_again(odpkit, tmp_path):
    folder = tmp_path / "odpkit-demo"
    demo = run_demo(folder)
    assert demo.concepts[0]["concept"].startswith("Top/Music")
    ngrams, *with_concepts = (result.accuracy for result in demo.evaluation.results)
    assert min(with_concepts) > ngrams
    (folder / "kb" / "notes.txt").write_text("mine")
    output = odpkit("demo", cwd=tmp_path).stdout
    assert "Top/Music/Opera" in output and "model-written" in output
    status = crawl_status(folder / "kb")
    assert (status["listings"], status["sites"]["done"], status["pages"]) == (22, 20, 60)
    assert (folder / "kb" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("mine", ["train.csv", "kb", "kb/index/notes.txt"])
def test_the_demo_overwrites_no_file_of_the_users(tmp_path, mine):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(InputError, match="name another folder"):
        run_demo(tmp_path)
    assert [each.read_text() for each in tmp_path.rglob("*") if each.is_file()] == ["mine"]


def test_the_demo_leaves_a_users_knowledge_base(tmp_path):
    (tmp_path / "mine.csv").write_text("topic,text\nA,b\n")
    import_catalog(tmp_path / "kb", tmp_path / "mine.csv")
    with pytest.raises(InputError, match="name another folder"):
        run_demo(tmp_path)
    assert crawl_status(tmp_path / "kb")["listings"] == 1

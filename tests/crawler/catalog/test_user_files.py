"""Users' catalogs as their tools save them, and files that are no catalog."""

import json
import lzma
import re
import zipfile
from email.message import EmailMessage
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from crawler import InputError, export_listings, import_catalog
from indexer import Index, build_index, pack_index

ROWS = [("Top/Food", "Pâtisserie, and tea"), ("Top/Sports", "Golf")]
FRAME = pd.DataFrame(ROWS, columns=["topic", "text"])


@pytest.fixture
def imported(tmp_path):
    def run(source, **options):
        import_catalog(tmp_path / "new", source, **options)
        return sorted((each["topic"], each.get("text") or "") for each in export_listings(tmp_path / "new"))

    return run


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.json", FRAME.to_json),
        ("t.parquet", FRAME.to_parquet),
        ("t.csv", FRAME.to_csv),
        ("t.csv", lambda path: FRAME.reindex([0, 9, 1]).to_csv(path, index=False, sep=";")),  # an empty row
        ("t.txt", lambda path: FRAME.to_csv(path, index=False, sep="\t", encoding="utf-16")),
    ],
)
def test_a_table_as_pandas_saves_it(imported, tmp_path, name, save):
    save(tmp_path / name)
    assert imported(tmp_path / name) == ROWS


def test_one_bad_byte_is_named_and_garbles_no_other_row(imported, tmp_path):
    (tmp_path / "t.csv").write_bytes(
        ("topic,text\n" + "Food,Pâtisserie\n" * 200).encode() + b"Food,caf\xe9\n"
    )
    with pytest.raises(InputError, match="line 202"):
        imported(tmp_path / "t.csv")


def test_a_list_of_topics(imported, tmp_path):
    (tmp_path / "t.txt").write_text("Food\nFood > Bread, Cakes & Pies\n")
    with pytest.raises(InputError, match=r"--columns \(topic, for a list of topics"):
        imported(tmp_path / "t.txt")
    assert imported(tmp_path / "t.txt", columns="topic") == [
        ("Top/Food", ""),
        ("Top/Food/Bread, Cakes & Pies", ""),
    ]


def test_files_of_one_name_in_two_folders_and_encoded_mail(imported, tmp_path):
    for topic, text in ROWS:
        message = EmailMessage()
        message["From"], message["Subject"] = "a@example.org", text
        message.set_content(text, cte="base64")
        (folder := tmp_path / "mail" / topic).mkdir(parents=True)
        (folder / "1.eml").write_bytes(bytes(message))
    assert imported(tmp_path / "mail") == ROWS


def test_what_is_no_catalog_is_named_with_its_command(imported, kb, tmp_path):
    (tmp_path / "a.warc").write_text(record := "WARC/1.1\r\nWARC-Type: warcinfo\r\n\r\n")
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as archive:
        archive.writestr("archive/data.warc", record)
        archive.writestr("pages/pages.txt", "A page")
    pack_index(kb, tmp_path / "a.odpkit")
    causes = {"a.warc": "crawl KB --from", "a.wacz": "crawl KB --from", "a.odpkit": "packed", kb: "export"}
    for source, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            imported(tmp_path / source)
    assert not (tmp_path / "new").exists()


def test_a_sources_name_is_printed_as_text(odpkit, tmp_path):
    FRAME.to_csv(source := tmp_path / "=1+1\x1b[2J.csv")
    assert odpkit("import", tmp_path / "kb", source).stdout.startswith(r"'=1+1\x1b[2J.csv: 2 listings")


def test_one_real_sentence_a_topic_is_found_by_the_next(tmp_path, shared_data):
    with lzma.open(shared_data / "knowledge" / "wikipedia-schools.jsonl.xz") as lines:
        texts = (re.split(r"(?<=[a-z]\.)\s+", json.loads(line)["text"][:2000]) for line in lines)
        firsts, seconds = zip(*islice((each[:2] for each in texts if each[2:]), 1200), strict=True)
    pd.DataFrame({"topic": range(1200), "text": firsts}).to_csv(tmp_path / "t.csv", index=False)
    import_catalog(tmp_path / "kb", tmp_path / "t.csv")

    def share_found(**options):
        build_index(tmp_path / "kb", workers=1, latent=0, **options)
        index = Index.open(tmp_path / "kb")
        own = [index.concepts.index(f"Top/{number}") for number in range(1200)]
        return np.count_nonzero(index.match(seconds, k=1)[range(1200), own]) / 1200

    assert share_found() >= share_found(min_documents=1) > 1.5 * share_found(min_documents=5)

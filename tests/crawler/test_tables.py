import csv
import io
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import InputError, TableSettings, members, read_table

ROWS = [{"text": 'Café "au lait", très\nbon', "label": "drink"}, {"text": "Crème brûlée", "label": "food"}]
CLEAN = 'text,label\n"Café ""au lait"", très\nbon",drink\nCrème brûlée,food\n'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def rows(content, name="table.csv", plain=None, keep_empty=False, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        settings = TableSettings(**options)
        tables = (
            read_table(file, ("text", "label"), settings, plain=plain, keep_empty=keep_empty)
            for file in members(folder / name)
        )
        return [row.cells for table in tables for row in table]

    return rows


def written(rows, **dialect):
    out = io.StringIO()
    writer = csv.DictWriter(out, ["text", "label"], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "semicolons": written(ROWS, delimiter=";"),
    "tabs": written(ROWS, delimiter="\t"),
    "bars": written(ROWS, delimiter="|"),
    "all quoted": written(ROWS, quoting=csv.QUOTE_ALL),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "header case and spaces": CLEAN.replace("text,label", " Text , LABEL"),
    "blank rows": CLEAN.replace("drink\n", "drink\n\n,\n  \n") + ",,\n",
    "title": "Text\nExported on,2020-01-01\n\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "sep line": "sep=;\n" + written(ROWS, delimiter=";"),
    "trailing separator": CLEAN.replace("label\n", "label,\n").replace("food\n", "food,\n"),
    "json lines": "\n\n".join(map(json.dumps, ROWS)),
    "json array": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_each_way_of_saving_gives_the_same_rows(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("body,class\na,b\n", "no header .* 'body,class'"),
        ("text,label\na, b, c\n", "line 2: there are 3 cells for 2 columns"),
        ('text,label\na,b\n"open,b\nc,d\n', "line 3: a quoted cell does not close"),
        ("text,label\na,b\ncut o", "line 3: the file ends in the middle"),
        ("text,Text,label\na,b,c\n", "two columns named 'text'"),
        ('{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        ('{"text": "a"}\n[1]\n', "line 2: this is not a JSON object"),
        ('{"text": ' + "[" * 100_000, "nested too deep"),
        (b"\x89PNG\0\0\0\rIHDR", "not text"),
        (
            "text,label\nPâtisserie,b\n".encode() + b"caf\xe9,b\n",
            "line 3: some bytes are not in the encoding",
        ),
    ],
    ids=range(10),
)
def test_what_is_ambiguous_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_stray_quotes_among_tabs_swallow_no_rows(read):
    texts = ['"Hello" she said', '"never closed', "plain", 'a 12"', '"last']
    rows = read("label\ttext\n" + "".join(f"x\t{text}\n" for text in texts))
    assert [row["text"] for row in rows] == texts


def test_commas_are_text_in_a_table_of_one_column(read):
    assert read('text\na, b\n\n"c, d"\n""\n\n', keep_empty=True) == [
        {"text": each} for each in ("a, b", "", "c, d", "")
    ]


def test_a_cell_may_be_very_long(read):
    assert read(f'text,label\n"{"a," * 500_000}",x\n')[0]["text"] == "a," * 500_000


def test_json_values_become_text_as_written(read):
    line = '{"text": NaN, "label": [1, "a"], "id": 12345678901234567890, "odd": "\\ud800"}'
    assert read(line) == [{"text": "", "label": '["1", "a"]', "id": "12345678901234567890", "odd": "?"}]


def test_options_name_the_columns_and_the_encoding(read):
    rows = read("да;a, b\nнет;c\n".encode("cp866"), columns="Label,text", encoding="cp866")
    assert rows == [{"label": "да", "text": "a, b"}, {"label": "нет", "text": "c"}]
    with pytest.raises(InputError, match="no encoding 'base64'"):
        read(CLEAN, encoding="base64")


def test_plain_lines_hide_no_header(read):
    lines = ["Call, text, or write", "text", "", 'a, "b']
    assert read("\n".join(lines), "lines.txt", plain="text", keep_empty=True) == [
        {"text": line} for line in lines
    ]


CELLS = st.text(",;|\" \n'\\aé語", max_size=8).map(lambda middle: f"x{middle}y")


@given(st.lists(st.fixed_dictionaries({"text": CELLS, "label": CELLS})), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(read, rows, separator):
    assert read(written(rows, delimiter=separator)) == rows


@given(
    st.sampled_from([b"", b"text,label\n", b"text\tlabel\n", b'{"text":', b'[{"']),
    st.binary() | st.text(',\t"\n\r[]{}:a').map(str.encode),
)
def test_any_bytes_give_rows_of_text_or_a_message(read, start, rest):
    try:
        assert all(isinstance(cell, str) for row in read(start + rest) for cell in row.values())
    except InputError as error:
        assert "\n" not in str(error)

import csv
import io
import json

import pytest

from foretype import Error
from foretype.corpus.sources import find_sources

TEXTS = [
    "Well, we went to the café",
    '"Yes," she said; then she left',
    "nothing odd in this one",
    "a pipe | and one, two, three commas",
]
ROWS = [[str(n), "Ann Lee", text, "2024-03-01"] for n, text in enumerate(TEXTS, 1)]


@pytest.fixture
def read(tmp_path):
    def run(text, name="a.csv", **reading):
        (tmp_path / name).write_bytes(text.encode())
        return list(find_sources(tmp_path / name, **reading).found[0].documents())

    return run


def table(rows, separator=",", **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("heading", ["text", " Text ", "what was said"])
@pytest.mark.parametrize(
    "above",
    [
        [],
        [["My export"], []],
        [["Messages, March", "", "", ""], ["", "", "", ""]],
        [["Exported", "2024-03-05"], ["Comment", "none"], []],
        [["About", "", "Details", ""]],
    ],
)
def test_the_text_column_is_found_below_any_title(read, separator, heading, above):
    rows = [*above, ["id", "user", heading, "date"], *ROWS[:2], [], *ROWS[2:], [""] * 4]
    assert read("\ufeff" + table(rows, separator)) == TEXTS
    assert read(table(rows, separator, quoting=csv.QUOTE_ALL), column=heading.upper()) == TEXTS


@pytest.mark.parametrize(
    "text",
    [
        table(ROWS),
        table([text] for text in TEXTS),
        table([text] for text in ["utterance", *TEXTS]),
        "sep=;\n" + table([["n", "who", "said", "when"], *ROWS], ";"),
        table([["", "x"], *enumerate(TEXTS)]),
        table([["text"], *enumerate(TEXTS, 1)], "\t"),
        table([["text", "lang"], *((n, text, "en") for n, text in enumerate(TEXTS, 1))], "\t"),
        table([["id", "text"], *enumerate(TEXTS[:2]), ["id", "text"], *enumerate(TEXTS[2:])]),
        table([["kind", "said"], *(("text", text) for text in TEXTS)]),
        table([("ham", text) for text in TEXTS], "\t"),
        "\n".join(["text", *TEXTS]),
        "\n".join(TEXTS),
        "\n".join(["id,text", *(f"{n},{text}" for n, text in enumerate(TEXTS))]),
        "\n".join(["text\tid", *(f"{text}\t{n}" for n, text in enumerate(TEXTS))]),
        table([["text", "n"], *((t, 1) for t in TEXTS)], doublequote=False, escapechar="\\"),
    ],
    ids=range(15),
)
def test_tables_as_scripts_and_people_write_them(read, text):
    assert read(text) == TEXTS


def test_a_txt_file_is_a_table_only_if_it_has_the_column(read):
    text = table([["id", "said"], *enumerate(TEXTS)], "\t")
    assert read(text, "a.txt", column="said") == read(text, "a.txt", column=2) == TEXTS
    assert read("\n".join(TEXTS), "a.txt", column="said") == TEXTS


def test_a_cell_with_line_breaks_is_one_document(read):
    assert read('id,text\r\n1,"one\r\ntwo\n3,three"\r\n2,four') == ["one two 3,three", "four"]


def test_a_quote_left_open_swallows_no_rows(read):
    texts = ['"An open quote', "a plain line", 'and "another" one', '"open again', "the last"]
    rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert read("id\ttext\n" + rows, "a.tsv") == texts


def test_long_tables_and_long_cells_are_read_whole(read):
    texts = [f"row {n}\nof the table" for n in range(1500)] + ["word " * 50_000]
    assert read(table([["id", "text"], *enumerate(texts)])) == [t.replace("\n", " ") for t in texts]


def test_cells_of_very_many_lines_do_not_hide_the_header(read):
    essay = "a line of it, and so on\n" * 1500
    assert read(table([["id", "essay"], *enumerate([essay] * 3)])) == [essay.replace("\n", " ")] * 3


def test_two_columns_of_prose_are_listed_not_guessed(read):
    text = table([["id", "question", "answer"], *((1, text, text.upper()) for text in TEXTS)])
    with pytest.raises(Error, match=r"--column.*'id', 'question', 'answer'"):
        read(text)
    with pytest.raises(Error, match=r"no column 'reply'.*'answer'"):
        read(text, column="reply")
    assert read(text, column="Question") == read(text, column=2) == TEXTS


def test_a_long_body_outweighs_its_subject(read):
    rows = [["subject", "body"], *(("about the plan", text * 3) for text in TEXTS)]
    assert read(table(rows)) == [text * 3 for text in TEXTS]


def test_text_without_spaces_is_prose(read):
    assert read("編號,內容\n1,今天天氣很好我們去公園\n2,明天可能會下雨")[1] == "明天可能會下雨"


def test_a_row_whose_text_cannot_be_told_is_named(read):
    with pytest.raises(Error, match="line 4: 4 cells in a table of 3"):
        read('id,text,date\n1,"two\nlines",2024\n2,well, then,2024\n')


RECORDS = [{"id": n, "user": {"name": "Ann"}, "said": text} for n, text in enumerate(TEXTS)]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, RECORDS)),
        "\ufeff" + "\r\n\r\n".join(json.dumps(one, ensure_ascii=False) for one in RECORDS),
        "\n".join(json.dumps(one, indent=2) for one in RECORDS),
        "\n".join(map(json.dumps, [*RECORDS, {"said": None}, {"id": 10**99}, 7])),
        "\n".join(map(json.dumps, TEXTS)),
        "\n".join(json.dumps({"Text" if n % 2 else "text": t}) for n, t in enumerate(TEXTS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"chat": "Family", "messages": RECORDS}, indent=2),
    ],
    ids=range(9),
)
def test_json_as_programs_write_it(read, text):
    assert read(text, "a.jsonl") == TEXTS


def test_a_nested_field_is_named_with_dots(read):
    assert read(json.dumps(RECORDS), "a.json", column="user.name") == ["Ann"] * 4


def test_two_fields_of_prose_are_listed(read):
    with pytest.raises(Error, match="'prompt', 'reply'"):
        read("\n".join(json.dumps({"prompt": text, "reply": text}) for text in TEXTS), "a.jsonl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"text": "a"}\n\n{"text": "b\n{"text": "c"}', "line 3, column 10"),
        ('\n[\n{"text": "a"},\n{"text": b}\n]', "line 4, column 10"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(3),
)
def test_broken_json_is_named_by_its_line(read, text, message):
    with pytest.raises(Error, match=message):
        read(text, "a.jsonl")


def test_markdown_gives_its_prose_alone(read):
    text = """---
title: Front matter
---
# The *heading*

A wrapped paragraph with **bold**, [a link](http://a.example/x),
[another][ref] &amp; `code`. ![alt](b.png)

```python
print("never")
```
<!-- a comment -->

> - [x] first item
> - second<br>item

| left | right |
|---|---|
| one | two |

[ref]: http://b.example
"""
    assert [line.strip() for line in read(text, "a.md")] == [
        "The heading",
        "A wrapped paragraph with bold, a link, another & code.",
        *["first item", "second", "item", "left", "right", "one", "two"],
    ]


def test_markdown_keeps_prose_inside_html(read):
    text = '<div align="center">\nSome <b>bold</b> words\n</div>\n\n<script>\nlet x;\n</script>'
    assert [line.strip() for line in read(text, "a.md")] == ["Some bold words"]

import bz2
import gzip
import lzma
import random
from functools import partial

import pytest
import xopen

from foretype import Error
from foretype.corpus import streams
from foretype.corpus.sources import find_sources

LINES = ["the café opens", "naïve “quotes” here", "it's the last line"]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture
def source(tmp_path):
    def make(data, name="a.txt", **reading):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return find_sources(tmp_path / name, **reading).found[0]

    return make


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "\r\r\n"),
        TEXT.replace("\n", "\n\ufeff"),
        TEXT.replace("\n", "\n \t\n\n"),
        TEXT.rstrip(),
    ],
)
def test_marks_line_ends_and_blank_lines_change_nothing(source, text):
    assert list(source(text).documents()) == LINES


@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_nul_and_ctrl_z_do_not_end_the_file(source, name):
    assert list(source("one\0two\nthree\x1a\nfour", name).documents())[-1] == "four"


def test_only_line_ends_part_documents(source):
    assert len(list(source("a\u2028b\x85c\x0cd\n").documents())) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_blocks_are_the_same_text_wherever_chunks_end(encoding):
    chance = random.Random(1)
    for size in [1, 2, 3, 5, 8] * 20:
        text = "".join(chance.choices("ab é€😀\n\r\ufeff", k=60)) + "z"
        data = text.encode(encoding)
        chunks = [data[at : at + size] for at in range(0, len(data), size)]
        blocks = list(streams.decoded(chunks, "a", encoding))
        expected = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n") + "\n"
        assert "".join(block.decode() for block in blocks) == expected
        assert all(block.endswith(b"\n") for block in blocks)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_files_are_read_whatever_their_name(tmp_path, source, suffix):
    with xopen.xopen(tmp_path / f"packed.{suffix}", "wb", threads=0) as file:
        file.write(TEXT.encode())
    packed = (tmp_path / f"packed.{suffix}").read_bytes()
    for name in (f"a.txt.{suffix}", f"A.TXT.{suffix.upper()}", "a"):
        assert list(source(packed * 2, name).documents()) == LINES * 2


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-20], lambda data: data[:30] + bytes(40) + data[70:]]
)
def test_damaged_compressed_files_are_named(tmp_path, suffix, damage):
    path = tmp_path / f"a.txt.{suffix}"
    with xopen.xopen(path, "wb", threads=0) as file:
        file.write("".join(f"line {n * n}\n" for n in range(500)).encode())
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(Error, match=f"a.txt.{suffix}"):
        list(find_sources(path).found[0].blocks())


def test_text_that_starts_like_bzip2_is_text(source):
    assert list(source("BZh is how it starts").documents()) == ["BZh is how it starts"]


@pytest.mark.parametrize("pack", [bytes, partial(lzma.compress, preset=0), gzip.compress])
def test_progress_adds_up_to_the_stored_size(source, pack, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 4096)
    steps, text = [], random.Random(1).randbytes(700_000).hex("\n", 9).encode() + b"\n"
    one = source(pack(text))
    assert b"".join(one.blocks(steps.append)) == text
    assert sum(steps) == one.size > max(steps)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_undecodable_bytes_name_the_file_the_line_and_a_remedy(source, end, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 64)
    data = (f"plain{end}" * 100 + "café au lait").encode("cp1252")
    with pytest.raises(Error, match=r"a\.txt, line 101: .* --encoding cp1252"):
        list(source(data).blocks())
    assert list(source(data, encoding="Windows-1252").documents())[-1] == "café au lait"


@pytest.mark.parametrize("name", ["a.txt", "a"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings_are_refused_until_named(source, encoding, name):
    with pytest.raises(Error, match=f"--encoding {encoding}\\."):
        list(source(TEXT.encode(encoding), name).blocks())
    assert list(source(TEXT.encode(encoding), name, encoding=encoding).documents()) == LINES


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", "undefined", "idna", None])
def test_unknown_encoding_is_refused(source, encoding):
    with pytest.raises(Error, match="no encoding"):
        source(TEXT, encoding=encoding)


def test_a_line_may_outgrow_blocks_but_not_the_limit(source, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 100)
    monkeypatch.setattr(streams, "LONGEST_LINE", 10_000)
    assert list(source("word " * 2000).documents()) == ["word " * 2000]
    with pytest.raises(Error, match="line of over 10,000 bytes"):
        list(source("word " * 2100).blocks())


def test_a_decompression_bomb_is_refused(source, monkeypatch):
    monkeypatch.setattr(streams, "UNPACK_ALLOWANCE", 10**6)
    with pytest.raises(Error, match="unpacks to more than"):
        list(source(bz2.compress(b"a\n" * 10**6)).blocks())


@pytest.mark.parametrize("block", [16, 1000])
def test_join_lines_makes_one_document_of_each_paragraph(source, block, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", block)
    book = "CHAPTER I\r\n\r\n  It was a dark\r\nand stormy \r\nnight.\r\n \r\n\r\nThe end\r\ncame."
    assert list(source(book, join_lines=True).documents()) == [
        "CHAPTER I",
        "It was a dark and stormy night.",
        "The end came.",
    ]

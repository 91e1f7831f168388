"""`extract` over a directory whose files differ in format, size and number."""

import bz2
import gzip


def add(howdah, local, name, rows, *options):
    """Stores rows, which start with a header, as the one file that `load` makes of them."""
    work = local.root / "_work"
    howdah.ok("load", f"file:{work}", "--header", "--overwrite", *options, stdin=rows)
    [part] = work.glob("part-*")
    part.rename(local.root / name)


def test_formats_mix_and_are_known_by_their_content(howdah, local):
    local.populate({"a": "", "b": gzip.compress(b"1,gzip\n"), "d": "3,plain", "f": "\n\n"})
    add(howdah, local, "c", "n,kind\n2,sequence\n", "--file-format", "sequence")
    local.write("e", bz2.compress(b"4,bzip2\r\n"))
    add(howdah, local, "g", "n,kind\n5,parquet\n", "--file-format", "parquet")
    expected = "1,gzip\n2,sequence\n3,plain\n4,bzip2\n5,parquet\n"
    assert howdah.ok("extract", local.url()).text == expected


def test_columns_must_agree_between_formats(howdah, local):
    local.write("a.csv", "x,y\n1,2\n")
    parquet = ("--file-format", "parquet")
    add(howdah, local, "b.pq", "x,z\n3,4\n", *parquet)
    error = howdah("extract", local.url(), "--stored-header", status=1).stderr
    assert f"b.pq: its columns are 'x,z', but in {local.url('a.csv')} they are 'x,y'" in error
    add(howdah, local, "b.pq", "x,y,z\n3,4,5\n", *parquet)
    assert "b.pq: it has 3 columns" in howdah("extract", local.url(), status=1).stderr


def test_blank_lines_before_the_first_row_keep_their_partition(howdah, local):
    local.populate({"k=1/a": "\n", "k=2/a": "x\n", "k=3/a": "\n"})
    assert howdah.ok("extract", local.url(), "--recursive").text == ",1\nx,2\n,3\n"


def test_many_compressed_files_keep_their_order_and_an_error_waits_for_its_turn(howdah, local):
    texts = [b"%d,abc\n" % number * (number * 997 % 20_000) for number in range(80)]
    local.populate({f"{number:02}.gz": gzip.compress(text, 1) for number, text in enumerate(texts)})
    local.write("80.gz", gzip.compress(texts[1])[:-9])
    result = howdah("extract", local.url(), status=1)
    assert result.stdout == b"".join(texts)
    assert "80.gz" in result.stderr

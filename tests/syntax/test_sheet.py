"""CSV files as people save them."""

import pytest

from symbayes import InputError
from symbayes.syntax import sheet


def read(tmp_path, content):
    (path := tmp_path / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return sheet.read_rows(path)


@pytest.mark.parametrize(
    "content",
    [
        "y,se\n1.5,2\n",
        "\ufeffy;se\r\n1.5;2",
        "y\tse\r1.5\t2\r",
        "y | se\n1.5 | 2\n",
        'sep=;\n"y"; "se"\n\n1.5;2\n;\n',
        "# eight schools, revised\n,y,se,\n,,,\n,1.5,2,\n",
    ],
)
def test_one_table_however_it_is_saved(tmp_path, content):
    assert [cells for _, cells in read(tmp_path, content)] == [["y", "se"], ["1.5", "2"]]


def test_rows_keep_their_line_numbers_titles_and_gaps(tmp_path):
    rows = read(tmp_path, "Scores, 2020\n\ny;se\n1,5;2,5\n;3\n")
    assert rows == [(1, ["Scores, 2020"]), (3, ["y", "se"]), (4, ["1,5", "2,5"]), (5, ["", "3"])]


def test_a_quoted_cell_keeps_its_commas(tmp_path):
    assert read(tmp_path, '01,"beta(a, b)"\n') == [(1, ["01", "beta(a, b)"])]


@pytest.mark.parametrize(
    ("content", "words"),
    [("y,se".encode("utf-16"), "not UTF-8"), ('y\n"' + "1" * 200_000, "line 2"), ('a\n"1\n2\n', "line 3")],
    ids=["encoding", "huge cell", "open quote"],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, content)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        sheet.read_rows(tmp_path / "absent.csv")
    monkeypatch.setattr(sheet, "MAX_BYTES", 4)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, "1\n2\n3\n")

"""Text above and below a table is left out, or else a message says which row is in doubt."""

import csv

import openpyxl
import pytest
from pandas.testing import assert_frame_equal

import ccalearn as cl

TEAS = ["green", "black", "white"] * 4
PEOPLE = ["Ann", "Bob", "Cy", "Dee", "Eve", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kim", "Lea"]
AGES = [34, 41, 29, 55, 23, 61, 38, 47, 30, 52, 44, 27]
TABLES = {
    "words": {"tea": TEAS},
    "numbers": {"age": AGES},
    "labelled words": {"name": PEOPLE, "tea": TEAS},
    "labelled numbers": {"name": PEOPLE, "age": AGES},
    "one year": {"name": PEOPLE, "2020": AGES},
    "empty corner": {"": PEOPLE, "age": AGES, "tea": TEAS},
    "three columns": {"name": PEOPLE, "age": AGES, "tea": TEAS},
}


@pytest.fixture(params=[",", ";", "xlsx"])
def read(request, tmp_path):
    """Read a table with rows above and below it, as a spreadsheet would save them."""

    def read(table, above=(), below=(), **options):
        columns = TABLES[table]
        rows = [*above, list(columns), *zip(*columns.values(), strict=True), *below]
        rows = [[*row, *[None] * (len(columns) - len(row))] for row in rows]
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path := tmp_path / "table.xlsx")
        else:
            with open(path := tmp_path / "table.csv", "w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=request.param).writerows(rows)
        return cl.read_table(path, **options)

    return read


@pytest.fixture
def typed(tmp_path):
    def typed(text, **options):
        (path := tmp_path / "typed.csv").write_text(text, encoding="utf-8")
        return cl.read_table(path, **options)

    return typed


@pytest.mark.parametrize("table", TABLES)
def test_the_tables_read_without_a_note(read, table):
    assert read(table).iloc[:, -1].tolist() == list(TABLES[table].values())[-1]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("below", [[["Source: a survey"]], [[], ["* provisional"], ["May"]]])
def test_a_marked_footnote_is_left_out_at_any_width(read, table, below):
    with pytest.warns(cl.DataWarning, match="Left out below the table"):
        assert_frame_equal(read(table, below=below), read(table))


@pytest.mark.parametrize(
    ("table", "below"),
    [
        ("labelled numbers", [["Source:", "a survey"]]),
        ("three columns", [["Source:", "a survey"]]),
        ("labelled words", [[], ["Collected in May"], ["by post"]]),
        ("three columns", [["Collected in May"]] * 150),
    ],
)
def test_other_footnotes_that_cannot_be_cases(read, table, below):
    with pytest.warns(cl.DataWarning, match="Left out below the table"):
        assert_frame_equal(read(table, below=below), read(table))


@pytest.mark.parametrize("table", ["words", "labelled words", "labelled numbers", "empty corner"])
@pytest.mark.parametrize("line", ["n = 12", "Collected by post in the spring"])
def test_an_odd_last_row_of_a_narrow_table_is_kept_and_named(read, table, line):
    with pytest.warns(cl.DataWarning, match=r"Row 14 is read as a case.*skip=\[14\]"):
        assert len(read(table, below=[[line]])) == 13
    assert_frame_equal(read(table, below=[[line]], skip=[14]), read(table))


@pytest.mark.parametrize("rows", [3, 500])
@pytest.mark.parametrize("line", ["Source: ONS, 2024", "Source: ONS, 2024\n* provisional"])
def test_a_comma_does_not_make_a_case_of_a_footnote(typed, rows, line):
    for names, case in [("n,a", "x,7"), ("a", "7"), ("n,w,a", "x,u,7")]:
        with pytest.warns(cl.DataWarning, match="Source: ONS, 2024"):
            assert typed("\n".join([names, *[case] * rows, line]))["a"].tolist() == [7] * rows


def test_cases_that_resemble_footnotes_stay(typed):
    assert typed("tea\ngreen\nblack\n\ngreen\n")["tea"].tolist() == ["green", "black", "green"]
    assert len(typed("site,a\nSource: well,1\nSource: tap,5\nSource: lake,\n")) == 3
    assert typed(",a,b\nx,1,2\ny,5,3\nz,,\n").index[-1] == "z"
    assert typed("n,a\nx,1\ny,5\n*z,2\n").index[-1] == "*z"
    assert typed("n,a,b\nx,1,2\ny,5,3\nz, 2, 9\n").loc["z"].tolist() == [2, 9]


@pytest.mark.parametrize("table", ["words", "labelled words", "one year"])
def test_a_title_in_every_column_is_doubted(read, table):
    title = ["Survey", "Bonn"][: len(TABLES[table])]
    with pytest.warns(cl.DataWarning, match="Row 1 could be a title.*header=2"):
        read(table, above=[title])
    assert_frame_equal(read(table, above=[title], header=2), read(table))
    with pytest.raises(cl.DataError, match=r"Row 1 could be a title.*header=3"):
        read(table, above=[title, []])
    assert_frame_equal(read(table, above=[title, []], header=3), read(table))


def test_names_below_a_wordy_title_are_not_taken_for_units(typed):
    content = "Wave 2,Bonn,May\nname,height,weight\nAnn,170,61\nBob,182,80\n"
    with pytest.raises(cl.DataError, match="header=2"):
        typed(content)
    assert list(typed(content, header=2)) == ["height", "weight"]


def test_a_title_is_one_sentence_though_it_holds_the_separator(typed):
    assert typed("Tea; wave 2\nname;tea\nAnn;a\nBob;b\nCy;a\nDee;b\n").index.name == "name"
    assert typed("Ages, by year\nage\n34\n41\n29\n")["age"].tolist() == [34, 41, 29]


def test_a_rare_category_in_the_first_case_does_not_make_it_the_names(typed):
    content = ",tea\nAnn,white\nBob,green\nCy,black\nDee,green\nEve,black\n"
    with pytest.raises(cl.DataError, match="header=1 if row 2 is data"):
        typed(content)
    assert typed(content, header=1).loc["Ann", "tea"] == "white"

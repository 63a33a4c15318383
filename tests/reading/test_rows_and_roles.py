import numpy as np
import pytest

SALES = "shop,x,y\n" + "".join(f"{'ab'[at % 2]},{at + 1.25},{at * at % 7 + 1}\n" for at in range(10))
MODEL = "y ~ x"


@pytest.mark.parametrize(
    ("last", "count"),
    [
        ("Total,57.5,29", 1),
        (",57.5,29", 1),
        (",,29", 1),
        (",Sum,29", 1),
        ("a,57.5,29", 1),
        ("Everything,57.5,29", 1),
        ("Grand total:,5.75,29", 1),
        ("TOTAL,600,300", 1),
        ("Average,5.8,2.9", 1),
        ("Total,57.5,29\nMean,5.75,2.9\n\nSource: till", 3),
    ],
)
def test_a_total_is_left_out_and_named(read, last, count):
    table = read(SALES + last, formula=MODEL)
    assert table.rows.tolist() == list(range(1, 11)) and len(table.tables["left_out"]) == count
    assert table.tables["left_out"][0]["row"] == 11 and "total" in table.tables["left_out"][0]["reason"]
    assert "line 12" in table.notes


@pytest.mark.parametrize("last", ["Total,3.5,4", "average,9.5,1", "a,57.4,3", "b,1000,1000"])
def test_an_observation_that_only_looks_like_a_total_stays(read, last):
    assert len(read(SALES + last, formula=MODEL).y) == 11


@pytest.mark.parametrize(
    "text", ["x,y\n1,2\n2,4\n3,6\n", "x,y\n-1,-2\n1,2\n0,0\n", "x,y\n1,1\n1,2\n2,3\n4,5\n"]
)
def test_a_tiny_table_keeps_a_last_row_that_is_a_sum_by_chance(read, text):
    assert not read(text).tables["left_out"]


def test_a_small_table_loses_its_unnamed_total(read):
    assert read("x,y\n1,2\n2,4\n3,7\n6,13\n").y.tolist() == [2, 4, 7]


def test_random_tables_lose_no_row(read):
    random = np.random.default_rng(0)
    for _ in range(100):
        values = random.integers(-3, 9, (random.integers(5, 15), 3))
        assert read("a,b,y\n" + "\n".join(",".join(map(str, row)) for row in values)).y.size == len(values)


def test_subtotals_and_a_total_on_top_are_left_out(read):
    rows = "a,1,2\na,2,5\nSubtotal,3,7\nb,4,1\nb,5,3\nb total,9,4\nTotal,12,11\n"
    assert read("g,x,y\n" + rows).rows.tolist() == [1, 2, 4, 5]
    assert read("g,x,y\nAll,12,11\na,1,2\na,2,5\nb,4,1\nb,5,3\n").rows.tolist() == [2, 3, 4, 5]


def test_a_row_cut_short_is_left_out_and_named(read):
    table = read(SALES + "a,3")
    assert table.tables["left_out"] == [
        {"row": 11, "line": 12, "reason": "has 2 cells, where the header has 3"}
    ]


@pytest.mark.parametrize(
    "name",
    [
        "",
        "id",
        "ID",
        "PassengerId",
        "house_id",
        "Unnamed: 0",
        "No.",
        "row number",
        "Student No",
        "Participant",
    ],
)
def test_a_column_that_counts_up_under_a_name_like_id_is_left_out(read, name):
    table = read(f"{name},x,y\n11,1,2\n12,2,1\n14,3,5\n")
    assert table.names == ["x"] and table.prepared.row_name(2) == "14"
    assert read(f"{name},x,y\n1,1,2\n2,2,1\n3,3,5\n").row_names is None


@pytest.mark.parametrize("name", ["year", "X", "acid", "paid", "number of rooms", "price index", "students"])
def test_a_named_column_that_counts_up_stays(read, name):
    assert read(f"{name},y\n1,2\n2,1\n3,5\n").names == [name]


def test_each_column_is_listed_with_its_type_role_and_reason(read):
    text = "who,on,blank,rare,same,skip,ok,x,y\n" + "".join(
        f"p{at},2024-01-0{at + 1},,{'' if at else 5},k,{at},{at > 1},{at % 3},{at * at}\n" for at in range(6)
    )
    table = read(text, exclude="SKIP")
    assert [(row["type"], row["role"], (row["reason"] or "")[:5]) for row in table.tables["columns"]] == [
        ("text", "left out", "text "),
        ("date", "left out", "dates"),
        ("number", "left out", "empty"),
        ("number", "left out", "missi"),
        ("label", "left out", "the s"),
        ("number", "left out", "exclu"),
        ("boolean", "input", ""),
        ("number", "input", ""),
        ("number", "target", ""),
    ]
    assert all(name in table.notes for name in table.columns)
    assert table.tables["head"][2] == {"ok": True, "x": 2, "y": 4} and len(table.tables["head"]) == 5
    assert read(text, formula="y ~ who").columns["who"]["levels"] == 6


def test_a_column_that_is_not_used_costs_no_row_and_raises_no_error(read):
    text = "a,b,y\n1,,2\n2,oops,1\n3,4,5\n5,6,1\n"
    assert len(read(text, exclude="b").y) == len(read(text, formula="y ~ . - b").y) == 4


def test_groups_are_not_inputs_unless_named_and_long_numbers_stay_apart(read):
    text = "g,x,y\n" + "".join(f"{10**18 + 1 - at // 2},{at},{at % 3}\n" for at in range(4)) + ",7,7\n"
    table = read(text, group="G")
    assert table.names == ["x"] and table.groups.tolist() == [0, 0, 1, 1]
    assert table.tables["left_out"][0]["reason"] == "missing g"
    assert read(text, formula="y ~ . + g", group="g").names == ["x", "g"]


@pytest.mark.parametrize(
    ("name", "held", "kept"),
    [
        ("split", "Test", "train"),
        ("train", "test", "train"),
        ("held", "TRUE", "FALSE"),
        ("held", "yes", ""),
        ("test", "1", "0"),
        ("train", "F", "T"),
        ("isTrain", "0", "1"),
    ],
)
def test_a_holdout_column_marks_test_rows_unless_it_is_called_train(read, name, held, kept):
    table = read(f"{name},x,y\n{kept},1,2\n{held},2,1\n{kept},4,5\n{kept},3,3\n", holdout=name)
    assert table.holdout.tolist() == [False, True, False, False] and table.names == ["x"]
    assert "held out" in table.columns[name]["reason"]


def test_names_that_differ_in_letter_case_are_told_apart_when_typed_exactly(read, refusal):
    text = "ab,AB,y\n1,2,3\n2,1,5\n4,4,4\n"
    assert read(text, target="AB").names == ["ab", "y"]
    assert "could be 'ab' or 'AB'" in refusal(text, target="Ab")

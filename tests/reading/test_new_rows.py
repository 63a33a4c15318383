import numpy as np
import pytest

TRAINING = "name,x,g,ok,y\n" + "".join(
    f"n{at},{at + 1.5},{'abc'[at % 3]},{at % 2 == 0},{at * at % 5}\n" for at in range(12)
)


@pytest.mark.parametrize(
    "terms",
    [".", "poly(x, 3) * g", "bs(x, df=4) + ok", "ns(x, 3)", "scale(log(x)):g - 1", "C(floor(x / 5))", "1"],
)
def test_rows_of_the_training_table_get_their_own_rows_of_the_design(read, terms):
    table = read(TRAINING, new="OK;G;X\nf;B;8,5\nt;a;1,5\n", formula=f"y ~ {terms}")
    np.testing.assert_allclose(table.new_X, table.X[[7, 0]], atol=1e-13)
    assert table.new_reasons == [None, None]


def test_a_row_that_cannot_be_predicted_gets_a_reason_and_keeps_its_place(read):
    rows = ["p,oops,a", "q,2.5,b", "r,3,new", "s,,a", ",,", "t,99,a", "u,-1,a", "v,inf,a", "w,4", "z,4.5,a"]
    table = read(TRAINING, new="\n".join(["name,x,g", *rows]), formula="y ~ log(x) + bs(x) + g")
    assert table.new_reasons == [
        "x is 'oops', which is not a finite number",
        None,
        "g is 'new', which is an unseen label",
        "x is missing",
        "x is missing",
        "bs(x) has no value at 99, outside its range of 1.5 to 12.5",
        "log(x) is not a finite number",
        "x is 'inf', which is not a finite number",
        "has 2 cells, where the header has 3",
        None,
    ]
    np.testing.assert_allclose(table.new_X[[1, 9]], table.X[[1, 3]])
    assert np.isnan(np.delete(table.new_X, [1, 9], axis=0)).all()
    assert table.new_names == [row.split(",")[0] for row in rows]


def test_an_empty_line_in_a_single_column_is_a_row_without_its_input(read):
    table = read(TRAINING, new="x\n1\n\n2\n\n", formula="y ~ x")
    assert table.new_reasons == [None, "x is missing", None]


def test_a_label_seen_only_in_a_row_that_was_left_out_is_unseen(read):
    table = read(TRAINING + "n,1,d,True,\n", new="g\nd\n", formula="y ~ g")
    assert table.new_reasons == ["g is 'd', which is an unseen label"]


def test_new_rows_are_read_by_the_training_types(read):
    training = "g;x;y\n-;kg;cm\n" + "".join(
        f"{g};{at},5;{at % 4}\n" for at, g in enumerate(["1", "a", "b"] * 3)
    )
    table = read(training, new="g;x;y\n-;kg;cm\n1;1,234;\n")
    assert table.new_X.tolist() == [[0, 0, 1.234]]


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ("g,xx\na,1\n", "Did you mean 'xx'"),
        ("", "empty"),
        ("g,x\n", "no rows"),
        ("g;x\na;1,234\n", "`decimal`"),
    ],
)
def test_a_fault_in_the_file_of_new_rows_is_said_to_be_there(refusal, new, words):
    message = refusal(TRAINING, new=new, formula="y ~ x + g")
    assert message.startswith("in the file of new rows") and words in message

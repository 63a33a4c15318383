"""`lsqlab assess` from the command to the browser."""

import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from numpy.testing import assert_allclose

CODE = [
    "{{< env HOME >}}",
    "<b>x</b>",
    "$a$",
    "=1+1",
    "a|b",
    "*[i](j)*",
    "<script>alert(1)</script>",
    "@cite",
    "<< 7 * 7 >>",
]


def houses(n=80):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"area": rng.uniform(40, 200, n), "noise": rng.normal(size=n)})
    table["district"] = rng.choice(["north", "south", "east"], n)
    table["price"] = 3 * table.area + 40 * (table.district == "east") + rng.normal(0, 20, n)
    return table


@pytest.fixture
def assess(command, visit, tmp_path):
    def run(table, *flags):
        table.to_csv(tmp_path / "t.csv", index=False)
        ran = command(tmp_path, "assess", "t.csv", *flags)
        seen = visit(tmp_path / "t-lsqlab" / "results" / "report.html")
        seen.assert_sound()
        seen.answers = " ".join(seen.page.locator(".finding").first.inner_text().split())
        seen.table = lambda name: pd.read_csv(tmp_path / "t-lsqlab" / "results" / "t" / f"{name}.csv")
        seen.terminal = ran.stdout + ran.stderr
        return seen

    return run


def test_the_page_opens_with_the_answers_and_predicts_new_rows(assess, tmp_path):
    table = houses()
    table.insert(0, "id", [f"house {number}" for number in range(80)])
    table.loc[17, "price"] += 120
    table.loc[5, "area"] = np.nan
    new = pd.DataFrame(
        {"district": ["east", "west", "north", "south"], "area": [90, 90, None, 50], "noise": 0}
    )
    new.to_csv(tmp_path / "new.csv", index=False)
    seen = assess(table, "--target", "Price", "--predict", "new.csv")

    theirs = smf.ols("price ~ area + noise + district", table).fit()
    nested = seen.table("cv").set_index("method").loc["nested"]
    assert f"typically misses price by {nested.mse**0.5:.1f}, in its own units" in seen.answers
    assert f"between {nested.conf_low**0.5:.1f} and {nested.conf_high**0.5:.1f}" in seen.answers
    assert "area matters most" in seen.answers
    assert seen.text.index(seen.answers[:40]) < seen.text.index("The model is")
    assert "house 17" in seen.page.locator("#diagnostics tbody tr").first.inner_text()
    assert "missing area" in seen.text
    assert "missing area" in seen.terminal
    assert not any(word in seen.page.content().lower() for word in ("prostat", "playground", "portfolio"))

    ours, expected = seen.table("predictions"), theirs.get_prediction(new.iloc[[0, 3]]).summary_frame()
    assert list(ours.reason.notna()) == list(ours.prediction.isna()) == [False, True, True, False]
    assert_allclose(
        ours[["prediction", "pred_low", "pred_high"]].dropna(),
        expected[["mean", "obs_ci_lower", "obs_ci_upper"]],
    )


def test_text_that_looks_like_code_is_shown_as_typed(assess, tmp_path):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(40, len(CODE))), columns=CODE)
    target, title = "{{< meta title >}} $y$", 'A: "b" {{< env HOME >}} <i>c</i> #'
    table[target] = table.sum(axis=1) + rng.normal(size=40)
    seen = assess(table, "--target", target, "--question", title)
    assert seen.page.title() == seen.page.locator("h1").inner_text() == f"How well can {target} be predicted?"
    assert seen.page.locator(".question").inner_text() == title
    assert seen.page.locator("#the-fitted-model td:first-child").all_inner_texts()[1:] == CODE
    assert seen.page.locator("body b, body i, body math").count() == 0
    drawn = ET.parse(tmp_path / "t-lsqlab" / "results" / "t" / "figures" / "drop.svg")
    assert set(CODE) <= set(drawn.getroot().itertext())
    assert "'=1+1" in set(seen.table("coefficients").term)


def test_grouped_rows_get_no_figure_that_ignores_the_groups(assess):
    seen = assess(
        houses().assign(street=np.arange(80) // 4), "--formula", "log(price) ~ area", "--group", "street"
    )
    assert "a row from a new group" in seen.answers
    assert "on the formula's scale" in seen.answers
    assert seen.page.locator("#prediction-error td:first-child").all_inner_texts() == ["K-fold", "Nested"]


def test_ordered_rows_get_no_figure_that_looks_ahead(assess):
    seen = assess(
        houses().assign(sold=pd.date_range("2020-01-01", periods=80)), "--target", "price", "--time", "sold"
    )
    assert "There is no interval" in seen.answers
    assert seen.page.locator("#prediction-error td:first-child").all_inner_texts() == ["Forward in time"]


def test_a_holdout_is_among_the_answers_with_the_rows_that_it_took(assess):
    table = houses().assign(day=range(80))
    seen = assess(table, "--formula", "price ~ area", "--time", "day", "--holdout", "25%")
    misses = table.price[60:] - smf.ols("price ~ area", table[:60]).fit().predict(table[60:])
    typical = f"{(misses**2).mean() ** 0.5:.1f}"
    assert f"On the holdout alone (20 rows, the latest), it misses by {typical}" in seen.answers
    assert f"20 holdout rows {typical}" in seen.terminal


def test_a_group_that_is_also_an_input_is_named_as_the_cause(assess):
    table = houses().assign(street=np.arange(80) // 8)
    seen = assess(table, "--formula", "price ~ area + C(street)", "--group", "street")
    assert "when street is itself an input" in seen.answers
    assert "too few" not in seen.answers + seen.terminal


def test_with_more_terms_than_rows_the_penalised_learners_answer(assess, tmp_path):
    table = pd.DataFrame(np.random.default_rng(2).normal(size=(30, 60))).add_prefix("gene")
    (table[:3] + 1).to_csv(tmp_path / "new.csv", index=False)
    seen = assess(table.assign(y=5 * table.gene7 + table.gene8 / 10), "--target", "y", "--predict", "new.csv")
    assert "0 of 3 new rows predicted" in seen.terminal
    assert seen.table("predictions").reason.str.contains("more terms than rows").all()
    assert "Least squares cannot say" in seen.answers
    assert "does best" in seen.answers
    errors = seen.table("learners").set_index("learner").mse
    assert errors["lasso"] < 1 < errors["ridge"]


def test_a_label_that_occurs_once_is_named_and_not_counted(assess):
    seen = assess(pd.DataFrame({"g": list("aabbc"), "y": [1, 3, 5, 7, 20]}), "--formula", "y ~ g")
    assert "misses y by 2.00" in seen.answers
    assert "This covers 4 of the 5 rows. Row 5 cannot be predicted" in seen.answers
    assert "cannot predict row 5" in seen.terminal


def test_an_exact_fit_with_a_redundant_column_still_gets_its_page(assess):
    table = pd.DataFrame({"a": [1, 2, 4, 5, 8, 10, 11, 15]})
    seen = assess(table.assign(b=2 * table.a, y=3 * table.a), "--formula", "y ~ a + b - 1")
    assert "'b' is a combination of 'a'" in seen.text
    assert "'b' is a combination of 'a'" in seen.terminal
    assert "about zero, not about the mean" in seen.text
    assert "Yes." not in seen.answers


def test_a_useless_model_is_called_useless(assess):
    rng = np.random.default_rng(3)
    seen = assess(pd.DataFrame(rng.normal(size=(40, 13))).add_prefix("v"), "--target", "v0")
    assert "does no better than the mean" in seen.answers


def test_a_users_own_story_can_quote_results_and_its_mistakes_are_named(command, visit, tmp_path):
    houses().to_csv(tmp_path / "t.csv", index=False)
    study = {"name": "two words", "kind": "table", "sources": [{"path": "t.csv"}], "target": "price"}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"studies": [study | {"story": "mine.qmd"}]}))
    story = tmp_path / "mine.qmd"
    story.write_text('---\ntitle: Mine\n---\n### Ours\n\nWe used << study["fit"][0].rows_used >> houses.\n')
    command(tmp_path, "run", "config.yaml")
    seen = visit(tmp_path / "results" / "report.html")
    seen.assert_sound()
    assert "We used 80 houses." in seen.text
    for mistake, cause in {
        '\n<< study["fit"][0].nothing >>': "your story, line 2",
        "{{< var missing >}}": "missing",
        "![A picture](absent.png)": "absent.png",
    }.items():
        story.write_text(mistake)
        assert cause in command(tmp_path, "run", "config.yaml", fails=True).stderr

"""What an author can ask of any figure."""

import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy import stats

import sdtlab
from sdtlab import lineups, ratings
from sdtlab.plots import lettering

DELAYS = ["none", "day", "week"]  # as the rows have them, which is not as the alphabet does


@pytest.fixture(scope="module")
def rows():
    return pd.concat(
        lineups.simulate(lineups=600, mu=2 - 0.4 * d + 0.3 * a, seed=2 * d + a).assign(delay=delay, age=age)
        for d, delay in enumerate(DELAYS)
        for a, age in enumerate(["young", "old"])
    )


@pytest.fixture(scope="module")
def described(rows):
    return lineups.describe(rows, by="delay", bootstrap=50)


@pytest.fixture(scope="module")
def fit():
    cells = [
        ratings.simulate(mu=1 + d * (1 + a) / 3, trials=600, seed=2 * d + a).assign(delay=delay, age=age)
        for d, delay in enumerate(DELAYS)
        for a, age in enumerate(["young", "old"])
    ]
    return ratings.fit(pd.concat(cells), "mu ~ delay * age", method="ml", bootstrap=20)


def legend_of(ax):
    return [text.get_text() for text in (ax.get_legend().get_title(), *ax.get_legend().get_texts())]


def test_conditions_are_in_the_datas_order_under_the_factors_name(rows, described, tmp_path):
    described.save(tmp_path / "r.json")
    (ax,) = sdtlab.plot(sdtlab.load(tmp_path / "r.json")).axes
    assert legend_of(ax) == ["delay", *DELAYS]
    hits = [
        (rows.query("delay == @d and target == 'present'")["response"] == "suspect").mean() for d in DELAYS
    ]
    assert [line.get_ydata()[-1] for line in ax.lines if line.get_label() in DELAYS] == pytest.approx(hits)
    assert legend_of(sdtlab.plot(described, order=["week"]).axes[0]) == ["delay", "week", "none", "day"]
    listed = rows.assign(delay=pd.Categorical(rows["delay"], sorted(DELAYS)))
    compared = lineups.compare(listed, by="delay", bootstrap=20)
    assert legend_of(sdtlab.plot(compared, "roc").axes[0]) == ["delay", *sorted(DELAYS)]


def test_the_users_settings_come_first(described):
    own = {"font.size": 12, "axes.prop_cycle": matplotlib.cycler(color=["red"]), "figure.figsize": (5, 4)}
    with matplotlib.rc_context(own):
        figure = sdtlab.plot(described)
    (ax,) = figure.axes
    assert figure.get_size_inches().tolist() == [5, 4]
    assert ax.get_xticklabels()[0].get_fontsize() == 12 < ax.xaxis.label.get_fontsize()
    assert to_hex(ax.lines[0].get_color()) == "#ff0000"
    assert not ax.spines["top"].get_visible()


def test_labels_colours_and_size(described):
    labels = {"delay": "Delay", "day": "1 day", "Hit rate": "Correct IDs", "xlabel": "$F$", "title": "A"}
    figure = sdtlab.plot(described, labels=labels, colors=["black", "#123456"], size=(4, 3))
    (ax,) = figure.axes
    assert legend_of(ax) == ["Delay", "none", "1 day", "week"]
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title("left")) == ("$F$", "Correct IDs", "A")
    assert [own.get_color() for own in ax.get_legend().get_lines()] == ["#000000", "#123456", "#000000"]
    assert figure.get_size_inches().tolist() == [4, 3]


def test_panels_of_one_quantity_share_its_axis(described):
    first, *others = sdtlab.plot(described, "responses").axes
    assert all(ax.get_shared_y_axes().joined(ax, first) for ax in others)
    tallest = max(bar.get_height() for ax in (first, *others) for bar in ax.patches)
    assert first.get_ylim()[1] > tallest


def test_the_interaction_plot_draws_the_marginal_means(fit):
    (ax,) = sdtlab.plot(fit, "interaction").axes
    assert [tick.get_text() for tick in ax.get_xticklabels()] == DELAYS
    assert legend_of(ax) == ["age", "young", "old"]
    drawn = np.array([bars.lines[0].get_ydata() for bars in ax.containers], dtype=float)
    assert drawn == pytest.approx(1 + np.outer([1, 2], [0, 1, 2]) / 3, abs=0.3)
    (ax,) = sdtlab.plot(fit, factors="age", parameter="auc").axes
    means = fit.means("age", parameter="auc").set_index("age").loc[["young", "old"]]
    ends = np.array(ax.containers[0].lines[2][0].get_segments())[..., 1]
    assert ends == pytest.approx(means[["lower", "upper"]].to_numpy())


def test_the_interaction_plot_of_a_comparison(rows):
    compared = lineups.compare(rows, by=["age", "delay"], bootstrap=50)
    (ax,) = sdtlab.plot(compared, factors=["age", "delay"], parameter="hit_rate").axes
    present = rows.query("target == 'present'").assign(hit=lambda own: own["response"] == "suspect")
    hits = present.pivot_table("hit", "delay", "age").loc[DELAYS, ["young", "old"]]
    assert np.array([bars.lines[0].get_ydata() for bars in ax.containers], float) == pytest.approx(
        hits.values
    )


def test_the_fitted_zroc_is_the_models_line(fit):
    (ax,) = sdtlab.plot(fit, "zroc").axes
    (line,) = (line for line in ax.lines if line.get_label() == "week, old")
    mu, sigma = fit.predict({"delay": "week", "age": "old"}, parameter=["mu", "sigma"])["estimate"]
    line = stats.linregress(*line.get_data())
    assert (line.slope, line.intercept) == pytest.approx((1 / sigma, mu / sigma), rel=1e-3)


def test_long_and_foreign_labels_are_whole_and_inside_the_figure(described):
    long = "Последовательное предъявление с очень длинной инструкцией для каждого свидетеля и без неё"
    figure = sdtlab.plot(described, labels={"none": long, "day": "عرض متسلسل", "week": "$5 or $10"})
    with warnings.catch_warnings(action="error"):
        figure.draw_without_rendering()
    assert " ".join(legend_of(figure.axes[0])[1].split()) == long
    box = figure.axes[0].get_legend().get_window_extent()
    assert figure.axes[0].bbox.x1 <= box.x0 < box.x1 <= figure.bbox.x1
    assert lettering.wrapped("أ − ب") == "\u200eأ −\u200e ب"


def test_a_character_is_sought_in_every_font_and_a_lack_is_told(described, tmp_path):
    with warnings.catch_warnings(action="error"):  # of matplotlib's own fonts, only STIX has this one
        figure = sdtlab.plot(described, ax=Figure().subplots(), labels={"day": "の"})
        figure.draw_without_rendering()
    with pytest.warns(sdtlab.SdtlabWarning, match="No font on this computer has"):
        sdtlab.plot(described, labels={"day": "\U0010fffd\U00016fe4\U00030000"})
    sdtlab.plot(described, labels={"day": "\U00030000"}, path=tmp_path / "f.svg")
    assert "\U00030000</text>" in (tmp_path / "f.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"dealy": "Delay"}}, "no 'dealy' to label. Did you mean 'delay'"),
        ({"colors": ["blurple"]}, "not a colour"),
        ({"size": (800, 600)}, "in inches"),
        ({"order": ["month"]}, "no condition 'month'"),
        ({"factors": "site"}, "no factor 'site'"),
        ({"parameter": "speed"}, "no measure 'speed'"),
        ({"name": "roc", "parameter": "dprime"}, "only for the interaction plot"),
    ],
)
def test_refusals(described, options, message):
    with pytest.raises(sdtlab.InputError, match=message):
        sdtlab.plot(described, **options)


def test_on_the_command_line(run, fit, tmp_path):
    fit.save(tmp_path / "fit.json")
    look = "--figure interaction --plot-factor age --plot-parameter auc --plot-size 4,2 --plot-color #123456"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        done = run(
            "report", tmp_path / "fit.json", "--plot", tmp_path / "f.svg", "--label", "old=70+", *look.split()
        )
    assert done.code == 0, done.err
    image = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert all(part in image for part in ('width="288pt"', "#123456", ">70+<", "AUC"))
    assert "without --plot" in run("report", tmp_path / "fit.json", "--plot-size", "4,2").err

"""Each trap that is found has a harmless twin that is left alone."""

import numpy as np
import pandas as pd
import pytest

from mlpgui.api.frames import Frame
from mlpgui.data.coverage import fit_coverage
from mlpgui.data.reading.options import ReadOptions
from mlpgui.data.roles.assignment import assign_roles, make_problem
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.splits import Splitter
from mlpgui.data.table import Column
from mlpgui.data.wild_values import wild_rows
from mlpgui.errors import UserError
from tests.frames import days, noise, visits

SEEDS = range(5)


def problem_of(frame, **choices):
    table = Frame.of(frame).read(ReadOptions(), None).table
    return make_problem(table, assign_roles(table, RoleChoices(**choices)))


def groups_of(frame, **choices):
    return [column.name for column in problem_of(frame, **choices).structure.groups]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("patient_id", "P{:03}".format), ("Subject", int), ("BatchNo", lambda n: 7000 + 13 * n),
        ("well_id", int), ("tag", "K-{}".format), ("bird", int),
        ("mrn", lambda n: 10**6 + n * 48_611 % 4_900_000), ("site", "S{}".format),
        ("who", lambda n: "".join("abcdefghij"[int(d)] for d in f"{n:03}")),
    ],
)  # fmt: skip
def test_a_repeating_identifier_is_a_group(name, write, shuffled, seed):
    frame = visits(seed)
    frame = frame.assign(who=frame.who.map(write)).rename(columns={"who": name})
    if shuffled:
        frame = frame.sample(frac=1, random_state=seed)[["a", name, *"bcdefy"]]
    problem = problem_of(frame)
    assert [column.name for column in problem.structure.groups] == [name]
    assert [column.name for column in problem.inputs] == list("abcdef")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "count", "write"),
    [
        ("region", 25, "R{}".format), ("store_id", 40, int), ("customer type", 8, "T{}".format),
        ("subject", 8, lambda n: "abcdefgh"[n] * 4), ("thing", 100, "Z{}".format), ("years", 60, int),
        ("number of patient", 30, int),
    ],
)  # fmt: skip
def test_an_ordinary_category_or_count_stays_an_input(name, count, write, seed):
    generator = np.random.default_rng(seed)
    codes, frame = generator.integers(count, size=800), noise(seed, 800, 3)
    level = generator.normal(0, 5, count)[codes]
    if name == "years":
        frame, level = frame.add(codes / 2, axis=0), codes
    frame.insert(0, name, [write(int(code)) for code in codes])
    assert groups_of(frame.assign(y=level + frame.a + generator.normal(size=800) / 2)) == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", ["phon_S{:02}_{}", "p{}-visit{}.wav"])
def test_an_individual_is_found_inside_the_rows_own_names(form, seed):
    frame = visits(seed, 32)
    frame["who"] = [form.format(who, at % 6) for at, who in enumerate(frame.who)]
    for choices in ({}, {"groups": ("who",)}):
        assert len(np.unique(problem_of(frame, **choices).clusters)) == 32
    assert groups_of(frame.assign(who=frame.who.mask(frame.index == 5))) == ["who"]
    unrelated = noise(seed, len(frame), 6).assign(
        y=np.random.default_rng(seed).permutation(frame.y)
    )
    assert groups_of(pd.concat([frame.who.rename("id"), unrelated], axis=1)) == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("write", ["P{:03}".format, int])
def test_a_row_without_its_identifier_stays_with_its_group(write, seed):
    frame = visits(seed).sample(frac=1, random_state=seed, ignore_index=True)
    who, lost = frame.who.to_numpy(), np.random.default_rng(seed).random(600) < 0.2
    frame = frame.assign(who=frame.who.map(write).mask(lost)).rename(columns={"who": "patient"})
    # Columns that say nothing of the patient must not drown those that do.
    frame = pd.concat([noise(seed + 9, 600, 8).add_prefix("other "), frame], axis=1)
    splits = Splitter(problem_of(frame), 0, together=True).folds(5)
    assert sum(np.isin(who[test], who[train]).sum() for train, test in splits) < 0.06 * 600
    # Where the inputs do not tell the patients apart, such a row is tied to no other.
    unrelated = noise(seed, 600, 6).assign(patient=frame.patient, y=frame.y)
    clusters = problem_of(unrelated).clusters
    assert (np.bincount(clusters)[clusters[lost]] == 1).all()


def test_the_users_choice_of_groups_goes_first():
    frame = visits(0).rename(columns={"who": "patient"})
    assert groups_of(frame, used=("patient",)) == []
    assert groups_of(frame, ignored=("patient",)) == ["patient"]
    assert groups_of(frame.assign(ward=frame.patient // 10), groups=("ward",), targets=("y",)) == [
        "ward"
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_are_told_from_the_repeats_of_chance(seed):
    generator = np.random.default_rng(seed)

    def has_copies(frame):
        return problem_of(frame.assign(y=generator.normal(size=len(frame)))).copies is not None

    def labels(rows, columns, count):
        return (
            pd.DataFrame(generator.integers(count, size=(rows, columns)))
            .add_prefix("c")
            .map("v{}".format)
        )

    for original in (noise(seed, 200, 5), noise(seed, 200, 1), labels(200, 12, 3)):
        assert has_copies(pd.concat([original] * 3))
        assert has_copies(original.sample(frac=1, replace=True, random_state=seed))
        assert not has_copies(original)
    few = labels(900, 2, 5)
    for chance in (
        few,
        labels(900, 1, 40),
        labels(900, 5, 4),
        few.assign(d=few.c0, e=few.c1),
        pd.get_dummies(few),
    ):
        assert not has_copies(chance)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_series_is_told_from_a_date_without_order(seed):
    generator, frame = np.random.default_rng(seed), noise(seed, 400, 2)
    plain, walk = 4 * frame.a + generator.normal(size=400) / 2, generator.normal(size=400).cumsum()
    scattered = np.sort(generator.choice(9000, 400, replace=False))

    def is_series(name, numbers, y, shuffle=False):
        rows = frame.assign(**{name: days(numbers)}, y=y)
        rows = rows.sample(frac=1, random_state=seed) if shuffle else rows[::-1]
        return problem_of(rows).structure.time is not None

    assert is_series("date", np.arange(400), walk)
    assert is_series("date", np.arange(400), plain + walk / 10, shuffle=True)
    assert is_series("sold", scattered, walk, shuffle=True)
    assert is_series(
        "date", np.arange(400) // 4, np.where(np.sin(np.arange(400) / 9) > 0, "up", "down")
    )
    assert not is_series("date", np.arange(400), plain)
    assert not is_series("hired", scattered, plain + scattered / 900, shuffle=True)
    assert not is_series("date_of_birth", scattered, plain + scattered / 900)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("by_time", [False, True])
def test_no_split_parts_a_group_or_looks_ahead(seed, by_time):
    generator = np.random.default_rng(seed)
    frame = visits(seed, 60).assign(when=generator.integers(40, size=360), lot=np.arange(360) // 9)
    problem = problem_of(frame, targets=("y",), groups=("who", "lot"), time="when")
    splitter, rows = Splitter(problem, seed, True, by_time), np.arange(360)
    splits = [*splitter.folds(5), *splitter.folds(3, rows[50:]), splitter.validation(rows, 0.2)]
    for train, test in splits + ([] if by_time else [splitter.percentage(70)]):
        assert len(train) and len(test)
        for name in ("who", "lot"):
            assert not set(frame[name][train]) & set(frame[name][test])
        assert not by_time or frame.when[train].max() < frame.when[test].min()
    if not by_time:
        assert sorted(np.concatenate([split.test for split in splits[:5]])) == list(rows)


def test_a_column_marks_the_split():
    frame = noise(0, 30, 2).assign(y=np.arange(30) / 7, part=["Train", "valid", "TEST"] * 10)
    splitter = Splitter(problem_of(frame), 0)
    assert [target.name for target in splitter.problem.targets] == ["y"]
    assert splitter.given().test.tolist() == list(range(2, 30, 3))
    assert splitter.given_validation(splitter.given().train).test.tolist() == list(range(1, 30, 3))
    assert problem_of(frame.assign(part=["train", "bus", "car"] * 10)).structure.parts is None
    with pytest.raises(UserError, match="must mark some rows as train"):
        Splitter(problem_of(frame, split_by="a"), 0).given()


@pytest.mark.parametrize("seed", range(20))
def test_a_wild_value_is_told_from_a_long_tail(seed):
    generator = np.random.default_rng(seed)
    ages = generator.normal(45, 15, 300)
    ages[[7, 20]] = 999_999, -88_888
    assert wild_rows(Column("age", "numeric", ages)).tolist() == [7, 20]
    claims = np.where(generator.random(3000) < 0.03, generator.lognormal(8, 1.5, 3000), 0)
    for tail in (
        generator.lognormal(0, 2, 1500),
        generator.pareto(1, 500),
        generator.standard_cauchy(500),
        claims,
    ):
        assert not len(wild_rows(Column("cost", "numeric", tail)))


def test_a_row_can_be_strange_while_each_input_is_in_range():
    generator = np.random.default_rng(0)
    angles, shares = generator.uniform(0, 2 * np.pi, 1000), generator.dirichlet([2] * 4, 1000)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) + generator.normal(0, 0.04, (1000, 2))
    for values, strange in ((ring, [0, 0]), (shares.round(3), [0.4] * 4)):
        columns = [Column(f"x{at}", "numeric", cells) for at, cells in enumerate(values.T)]
        coverage = fit_coverage(columns, np.arange(500))
        assert coverage.excludes(np.array([strange]))[0]
        assert coverage.excludes(values[500:]).mean() < 0.02


def test_a_date_may_be_spelt_out_but_a_year_of_make_orders_nothing():
    dates, generator = days(np.arange(400) * 3), np.random.default_rng(0)
    walk, expected = generator.normal(size=400).cumsum(), dates.as_unit("ms").astype("int64")
    spelt = pd.DataFrame(
        {"Year": dates.year, "Month": dates.month_name(), "day": dates.day, "y": walk}
    )
    for frame in (spelt, pd.DataFrame({"timestamp": expected // 1000, "y": walk})):
        np.testing.assert_array_equal(problem_of(frame).structure.time.values, expected)
    made = generator.integers(1995, 2025, 400)
    assert (
        problem_of(pd.DataFrame({"year": made, "y": made / 3 + walk / 50})).structure.time is None
    )


@pytest.mark.parametrize(("name", "groups"), [("sensor_id", []), ("patient", ["patient"])])
def test_long_series_side_by_side_are_tested_on_their_future(name, groups):
    levels = 100 * np.arange(6)[:, None] + np.random.default_rng(0).normal(size=(6, 200)).cumsum(
        axis=1
    )
    columns = {"date": np.tile(days(np.arange(200)), 6), name: np.repeat(np.arange(6), 200)}
    frame = pd.DataFrame(columns | {"y": levels.ravel()})
    assert (groups_of(frame), problem_of(frame).structure.time.name) == (groups, "date")


def drifting(**time):
    walks = np.random.default_rng(0).normal(size=(3, 200)).cumsum(axis=1)
    return pd.DataFrame(time | dict(zip("aby", walks, strict=True)))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("time (s)", np.arange(200) / 10),
        ("Day", range(1, 201)),
        ("week_no", range(200)),
        ("week", pd.date_range("2020", periods=200, freq="W").strftime("%G-W%V")),
        ("elapsed_ms", range(0, 1000, 5)),
        ("at", [f"{8 + n // 60}:{n % 60:02}:00" for n in range(200)]),
        ("period", [f"{1970 + n // 4}Q{n % 4 + 1}" for n in range(200)]),
        ("date", pd.date_range("2020", periods=200).strftime("%Y%m%d").astype(int)),
    ],
)
def test_a_series_is_found_however_its_time_is_written(name, cells):
    assert problem_of(drifting(**{name: cells})).structure.time.name == name


def test_a_time_that_is_a_plain_input_orders_nothing():
    trials = drifting(time=np.sort(np.random.default_rng(1).uniform(0, 60, 200)))
    curve = drifting(time=np.arange(200) / 10)[["time", "y"]]
    assert problem_of(trials).structure.time is None
    assert problem_of(curve).structure.time is None


@pytest.mark.parametrize("seed", SEEDS)
def test_a_count_of_days_orders_a_walk_but_not_a_growth_curve_or_unrelated_rows(seed):
    day, frame = np.arange(1, 121), noise(seed, 120, 3)

    def is_series(**columns):
        return problem_of(pd.DataFrame(columns)).structure.time is not None

    assert is_series(day=day, y=frame.a.cumsum())
    assert not is_series(day=day, y=40 / (1 + np.exp((60 - day) / 15)) + frame.a)
    assert not is_series(day=day, a=frame.a, b=frame.b, y=frame.a + frame.c)
    assert not is_series(day=day % 7, a=frame.a, y=frame.b.cumsum())


@pytest.mark.parametrize(("low", "named"), [(-200, True), (-1, False)])
def test_a_lone_negative_of_several_columns_is_named_as_a_likely_gap(low, named):
    cells = np.random.default_rng(0).uniform(0, 500, (200, 4))
    cells[::10] = low
    table = Frame.of(cells).read(ReadOptions(), None).table
    assert any(note.flag == f"--missing={low}" for note in assign_roles(table).notes) == named

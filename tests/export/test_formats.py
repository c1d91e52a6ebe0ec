"""Each export gives the model's own answers in the program that it is made for."""

import csv
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from mlpgui.data.formulas import parse
from mlpgui.data.formulas.formula import OPERATIONS
from mlpgui.data.table import Column, Table
from mlpgui.errors import Cancelled, UserError
from mlpgui.export.formats import FORMATS, export, format_of
from mlpgui.network.activations import ACTIVATIONS
from tests import zoo
from tests.problems import problem_of

every_model = pytest.mark.parametrize("name", zoo.NAMES)
every_format = pytest.mark.parametrize("suffix", [one.suffix for one in FORMATS])


def exported(model, folder, suffix):
    path = folder / f"model{suffix}"
    export(model, path)
    return path


def test_the_models_cover_every_kind_of_unit():
    models = [zoo.case(name)[0] for name in zoo.NAMES]
    features = [feature for model in models for feature in model.encoder.features]
    assert {feature.reads for feature in features} == {
        *("number", "label", "position", "gap", "nothing")
    }
    assert {bool(feature.limit) for feature in features} == {True, False}
    layers = [layer for model in models for layer in model.network.layers[1:]]
    assert {layer.activation for layer in layers} == set(ACTIVATIONS)
    steps = [step for model in models for step in model.encoder.program.steps]
    assert {step.operation for step in steps} == {*OPERATIONS, "number", "cell", "label"}
    tilted, table = zoo.case("threshold")
    assert (tilted.decide(chances := tilted.predict(table)) != chances.argmax(axis=1)).any()
    floored = zoo.case("never negative")
    assert (floored[0].predict(floored[1]) == 0).any()
    assert any(model.classes and model.target.single and model.target.off for model in models)


def onnx_outputs(path, table):
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    types = {"tensor(float)": np.float32, "tensor(double)": np.float64}
    feed = {}
    for wanted in session.get_inputs():
        column = table.column(wanted.name)
        assert wanted.shape == ["N", 1]
        if column.has_labels:
            cells = np.array([cell or "" for cell in zoo.cells_of(column)], object)
        else:
            cells = column.values.astype(types[wanted.type])
        feed[wanted.name] = cells[:, None]
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True)), feed


@every_model
def test_onnx_runs_in_onnxruntime(name, tmp_path):
    import onnx

    model, table = zoo.case(name)
    path = exported(model, tmp_path, ".onnx")
    onnx.checker.check_model(path, full_check=True)
    outputs, feed = onnx_outputs(path, table)
    expected = model.predict(table)
    number = "f8" if table.names[0] in model.encoder.columns(model.encoder.cells(table)) else "f4"
    assert [feed[column.name].dtype for column in table.columns[:3]] == [number, number, "f8"]
    prediction = outputs["prediction (2)" if "prediction" in table.names else "prediction"]
    if model.classes:
        zoo.assert_close(outputs["probabilities"], expected)
        assert list(prediction) == [model.classes[best] for best in model.decide(expected)]
    else:
        zoo.assert_close(prediction, expected)


def test_onnx_takes_doubles_where_floats_would_blur_a_column(tmp_path):
    problem = problem_of(1e9 + np.arange(20)[:, None], np.arange(20))
    model = zoo.random_model(problem, hidden="2")
    outputs, _ = onnx_outputs(exported(model, tmp_path, ".onnx"), problem.table)
    zoo.assert_close(outputs["prediction"], model.predict(problem.table))


@every_model
def test_pt_runs_in_torch_with_its_own_code(name, tmp_path):
    import torch

    model, table = zoo.case(name)
    path = exported(model, tmp_path, ".pt")
    code = torch.load(path, weights_only=True)._metadata["mlpgui"]["code"]
    assert code == format_of(path).code_for(model)
    defined = {}
    exec(code, defined)
    network, about = defined["load"](path)
    rows = zip(*map(zoo.cells_of, table.columns), strict=True)
    rows = [dict(zip(table.names, row, strict=True)) for row in rows]
    zoo.assert_close(defined["predict"](network, about, rows).numpy(), model.predict(table))
    if model.threshold is not None:
        decided = defined["decide"](about, defined["predict"](network, about, rows))
        assert decided == [model.classes[at] for at in model.decide(model.predict(table))]


def test_a_plain_network_loads_into_a_sequential_written_by_hand(tmp_path):
    import torch
    from torch import nn

    model, table = zoo.case("weka")
    features = model.encoder.encode(model.encoder.cells(table))
    layers = [nn.Linear(features.shape[1], 4), nn.Sigmoid(), nn.Linear(4, 3), nn.Sigmoid()]
    network = nn.Sequential(*layers)
    network.load_state_dict(torch.load(exported(model, tmp_path, ".pt"), weights_only=True))
    outputs = network(torch.tensor(features, dtype=torch.float32)).detach()
    np.testing.assert_allclose(outputs / outputs.sum(1, True), model.predict(table), atol=1e-6)


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
@every_model
def test_c_compiles_strictly_and_predicts(name, tmp_path):
    model, table = zoo.case(name)
    program, source = tmp_path / "model.exe", exported(model, tmp_path, ".c")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-DMODEL_MAIN"]
    subprocess.run(["gcc", *strict, source, "-lm", "-o", program], check=True)
    rows = zip(*map(zoo.cells_of, table.columns), strict=True)
    for row, expected in zip(rows, model.predict(table), strict=True):
        cells = ["?" if cell is None else str(cell) for cell in row]
        printed = subprocess.check_output([program, *cells], encoding="utf-8")
        numbers = [part.partition("\n")[0] for part in printed.split("\t")[-len(expected) :]]
        zoo.assert_close(numbers, expected)
        if model.classes:
            assert printed.startswith(f"prediction\t{model.classes[model.decide(expected)]}\n")
    refused = subprocess.run([program, "5,1", *cells[1:]], capture_output=True, encoding="utf-8")
    assert refused.returncode == 2
    assert 'needs a number, not "5,1"' in refused.stderr


def formula_values(text, model, table):
    pairs = zip(model.encoder.inputs, model.encoder.cells(table), strict=True)
    known = Table("known", tuple(source.column(cells) for source, cells in pairs))
    return parse(str(text), known.columns).values(known)


@every_model
def test_npz_holds_enough_to_predict(name, tmp_path):
    model, table = zoo.case(name)
    arrays = dict(np.load(exported(model, tmp_path, ".npz"), allow_pickle=False))
    cells = []
    for number, column in enumerate(arrays["columns"]):
        given = zoo.cells_of(table.column(column))
        if arrays["column_kinds"][number] == "nominal":
            labels = list(arrays[f"column{number}_labels"])
            given = [labels.index(cell) if cell in labels else None for cell in given]
        cells.append(np.array(given, float))
    cells += [formula_values(text, model, table) for text in arrays.get("formulas", ())]
    raw, reads = np.transpose(cells)[:, arrays["input_column"]], arrays["input_reads"]
    gaps = np.isnan(raw)
    raw = np.select([reads == "gap", reads == "label"], [gaps, raw == arrays["input_label"]], raw)
    scaled = (raw - arrays["input_centre"]) / arrays["input_scale"]
    scaled[(gaps & (reads != "gap")) | (reads == "nothing")] = 0
    limits = np.where(arrays["input_limit"] > 0, arrays["input_limit"], np.inf)
    values = [scaled / np.hypot(1, scaled / limits)]
    for number, activation in enumerate(arrays["activations"], 1):
        joined = np.hstack([values[source] for source in arrays[f"layer{number}_from_layers"]])
        sums = joined @ arrays[f"layer{number}_weights"].T + arrays[f"layer{number}_biases"]
        values.append(ACTIVATIONS[activation].function(sums))
    if model.classes:
        assert tuple(arrays["classes"]) == model.classes
        shares = (values[-1] - arrays["class_off"]) / (arrays["class_on"] - arrays["class_off"])
        shares = np.hstack([1 - shares, shares]) if shares.shape[1] == 1 else shares
        shares = np.maximum(shares, 0) + 1e-30
        answers = shares / shares.sum(axis=1, keepdims=True)
    else:
        answers = values[-1] * arrays["target_scale"] + arrays["target_centre"]
        answers = np.exp(answers) if arrays["target_log"] else answers
        answers = np.maximum(answers, arrays["target_floor"])
    zoo.assert_close(answers, model.predict(table))


def csv_records(model, folder):
    with exported(model, folder, ".csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_holds_enough_to_predict_by_name(tmp_path):
    model = zoo.random_model(zoo.mixed_problem(targets=2), rewire=True, hidden="3:tanh,2:tanh")
    table, records = zoo.case("softmax")[1], csv_records(model, tmp_path)
    assert sum(row["kind"] in ("weight", "bias") for row in records) == model.network.weight_count

    def of(kind, **wanted):
        return [r for r in records if (wanted | {"kind": kind}).items() <= r.items()]

    def constant(kind, unit):
        return next((float(row["value"]) for row in of(kind, unit=unit)), np.inf)

    values = {}
    for row in of("reads"):
        unit, reads, cells = row["unit"], row["text"], zoo.cells_of(table.column(row["from"]))
        known = {r["text"]: r["value"] for r in of("known label", **{"from": row["from"]})}
        numbers = np.array([known.get(cell) for cell in cells] if known else cells, float)
        for formula in of("formula", unit=unit):
            numbers = formula_values(formula["text"], model, table)
        raw = {"gap": np.isnan(numbers), "nothing": numbers * np.nan}.get(reads, numbers)
        if reads == "label":
            label = of("label", unit=unit)[0]["text"]
            raw = np.where(np.isnan(numbers), np.nan, numbers == float(known[label]))
        scaled = np.nan_to_num((raw - constant("centre", unit)) / constant("scale", unit))
        values[unit] = scaled / np.hypot(1, scaled / constant("limit", unit))
    for row in of("bias"):
        terms = [float(r["value"]) * values[r["from"]] for r in of("weight", unit=row["unit"])]
        activation = ACTIVATIONS[of("activation", layer=row["layer"])[0]["text"]].function
        values[row["unit"]] = activation(float(row["value"]) + sum(terms))
    answers = [values[n] * constant("scale", n) + constant("centre", n) for n in model.target.names]
    zoo.assert_close(np.transpose(answers), model.predict(table))


def test_csv_keeps_names_as_text(tmp_path):
    records = csv_records(zoo.case("hostile classes")[0], tmp_path)
    classes = [row["text"] for row in records if row["kind"] == "class"]
    assert classes == ["'=cmd()", zoo.HOSTILE["classes"][1], "'-a,b"]
    texts = [row[key] for row in records for key in ("unit", "from", "text")]
    assert not any(text.startswith(tuple("=+-@")) for text in texts)


@every_format
def test_a_cancelled_export_leaves_the_earlier_file(suffix, tmp_path):
    path = tmp_path / f"model{suffix}"
    path.write_text("earlier")

    def cancel(share):
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(zoo.case("softmax")[0], path, cancel)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@every_format
def test_weights_that_are_not_finite_are_refused(suffix, tmp_path):
    model = zoo.case("softmax")[0]
    with pytest.raises(UserError, match="not finite"):
        exported(replace(model, weights=model.weights * np.nan), tmp_path, suffix)
    assert not list(tmp_path.iterdir())


@every_format
def test_a_column_with_no_known_label_exports(suffix, tmp_path):
    problem = zoo.mixed_problem(classes=2)
    empty = Column("empty", "nominal", np.full(problem.table.rows, -1, np.int32), ("a", "b"))
    table = Table("t", (empty, *problem.table.columns))
    model = zoo.random_model(replace(problem, table=table, inputs=table.columns[:-1]), hidden="2")
    path = exported(model, tmp_path, suffix)
    assert path.stat().st_size
    if suffix == ".onnx":
        zoo.assert_close(onnx_outputs(path, table)[0]["probabilities"], model.predict(table))


@pytest.mark.parametrize(
    ("suffix", "units", "reason"),
    [
        (".xlsx", [500, 500], "beyond 200,000 a spreadsheet"),
        (".xlsx", [1, 17_000, 1], "a layer has 17,000 units"),
        (".py", [1100, 1000], "beyond 1,000,000 Python"),
        (".c", [1500, 1500], "beyond 2,000,000 a compiler"),
    ],
)
def test_a_network_too_large_is_refused_with_the_reason(suffix, units, reason, tmp_path):
    with pytest.raises(UserError, match=reason):
        exported(zoo.with_hidden(zoo.case("softmax")[0], units), tmp_path, suffix)
    assert not list(tmp_path.iterdir())


def test_an_unknown_ending_lists_the_known_ones(tmp_path):
    with pytest.raises(UserError, match=r"model\.h5 .* \.onnx"):
        exported(zoo.case("softmax")[0], tmp_path, ".h5")
    assert format_of(tmp_path / "MODEL.ONNX").suffix == ".onnx"


def test_onnx_has_no_gemm_that_an_old_runtime_would_fuse_with_its_activation(tmp_path):
    import onnx

    nodes = onnx.load(exported(zoo.case("every activation")[0], tmp_path, ".onnx")).graph.node
    products = {node.output[0] for node in nodes if node.op_type == "Gemm"}
    assert {node.op_type for node in nodes if products & set(node.input)} == {"Add"}

"""A network's arithmetic as spreadsheet formulas. They refer to cells, and hold no user's text."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlpgui.data.encoding.encoder import Feature, Input
from mlpgui.data.encoding.targets import PROBABILITY_FLOOR, ClassTarget, NumberTarget
from mlpgui.data.table import DAY, Floats
from mlpgui.network.model import Model

DAYS_BEFORE_1970 = 25_569


def read_cell(
    source: Input, typed: str, markers: str, spellings: Mapping[str, tuple[str, str]]
) -> str:
    if source.kind != "nominal":
        return _number_cell(typed, markers, is_date=source.kind == "date")
    return _label_cell(typed, *spellings[source.name]) if source.labels else '""'


def _number_cell(typed: str, markers: str, *, is_date: bool) -> str:
    """Empty text for a gap. Other text that is no number is an error, so that none is ignored."""
    number = f"IF(ISNUMBER({typed}),{typed},VALUE({typed}))"
    if is_date:
        number = f"ROUND(({number}-{DAYS_BEFORE_1970})*{DAY},0)"
    return f'IF({is_gap(typed, markers)},"",{number})'


def is_gap(typed: str, markers: str) -> str:
    return f'OR(TRIM({typed})="",SUMPRODUCT(1*EXACT({markers},TRIM({typed})))>0)'


def _label_cell(typed: str, labels: str, positions: str) -> str:
    """The label's position, or empty text. MATCH would ignore case and take * for a wildcard."""
    matches = f'EXACT({labels},{typed}&"")'
    return f'IF(SUMPRODUCT(1*{matches})=0,"",SUMPRODUCT({matches}*{positions}))'


def input_unit(feature: Feature, cell: str, position: int, centre: str, scale: str) -> str:
    """The scaled value, before any softening."""
    if feature.reads == "nothing":
        return "0"
    if feature.reads == "gap":
        return f'(IF({cell}="",1,0)-{centre})/{scale}'
    raw = f"IF({cell}={position},1,0)" if feature.reads == "label" else cell
    return f'IF({cell}="",0,({raw}-{centre})/{scale})'


def softened(value: str, limit: str) -> str:
    ratio = f"MAX(-1E+100,MIN(1E+100,{value}/{limit}))"
    return f"{limit}*{ratio}/SQRT(1+{ratio}^2)"


def number_answer(target: NumberTarget, at: int, output: str, centre: str, scale: str) -> str:
    answer = f"{output}*{scale}+{centre}"
    answer = f"EXP({answer})" if target.log else answer
    return f"MAX({answer},0)" if target.names[at] in target.never_negative else answer


def class_share(target: ClassTarget, at: int, outputs: Sequence[str], off: str, span: str) -> str:
    """The probabilities are the shares over their sum."""
    share = f"({outputs[0 if target.single else at]}-{off})/{span}"
    share = f"1-{share}" if target.single and at == 0 else share
    return f"MAX({share},0)+{PROBABILITY_FLOOR:.0E}"


def share_values(model: Model, features: Floats) -> Floats:
    """What each `class_share` comes to for one encoded row."""
    target = model.target
    assert isinstance(target, ClassTarget)
    outputs = model.network.activations(model.weights, features)[-1][0]
    shares = (outputs - target.off) / (target.on - target.off)
    shares = np.append(1 - shares, shares) if target.single else shares
    return np.asarray(np.maximum(shares, 0) + PROBABILITY_FLOOR)


def best_class(labels: str, shares: str, threshold: float | None) -> str:
    if threshold is not None:
        return f"INDEX({labels},IF(INDEX({shares},2)/SUM({shares})>={threshold!r},2,1))"
    return f"INDEX({labels},MATCH(MAX({shares}),{shares},0))"

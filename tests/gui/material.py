"""What the random user types, pastes and opens."""

import math
import random

from mlpgui.data.formulas import quoted

TEXTS = (
    *("0", "1", "2", "3", "5", "12", "0.1", "0.5", "0.9", "2,4", "3:relu,2", "a", "auto"),
    *("", "-3", "2.5", "1e9", "nan", "<b>&"),
)
LISTS = ("1 | 2", "0 | 2,2 | a", "0.1, 0.5", "10 | 50 | 100", "1 | 1", "| x")
CONDITIONS = ("{} > {}", "{} + {} <= 3", "{} + {} == 5", "{} > 1 or not {} < 1", "{} >")
FORMULAS = ("log({})", "{} / {}", "{} ^ 2 - {}", "1 / ({} - {})", "max({}, 1)", *CONDITIONS)
SUITED = {
    "First values": LISTS,
    "Second values": LISTS,
    "Your own candidates": LISTS,
    "Formula": FORMULAS,
    "Condition": CONDITIONS,
    "Lags": ("1, 2, 1-6", "12", "3-1", "400"),
    "Season": ("none", "7", "12", "2.5"),
    "Aim": ("80%", "0.5", "4"),
    "Threshold value": ("30", "90", "100", "0"),
}
"""By a field's name: texts that it may well accept. `{}` stands for a column."""


def text_for(field, table, chance):
    suited = SUITED.get(field)
    if suited is None or table is None or chance.random() < 0.15:
        return chance.choice((*TEXTS, "2024-02-30", "2024-03-01"))
    return chance.choice(suited).format(*map(quoted, chance.choices(table.names, k=2)))


def pasted_rows(table, chance):
    """Some of the table's rows as a spreadsheet copies them, perhaps with a part missing."""
    columns = table.columns[: chance.choice([None, None, -1, 1])]
    rows = chance.choices(range(table.rows), k=chance.choice([1, 12]))
    lines = [[each.name for each in columns], *([each.text(n) for each in columns] for n in rows)]
    return "\n".join("\t".join(line) for line in lines[chance.random() < 0.2 :])


def _doses():
    """Enough rows for pilot runs, which find a logarithm, a jump and a useless column in them."""
    chance, lines = random.Random(0), ["dose,age,noise,ward,effect"]
    for _ in range(620):
        dose, age, ward = chance.lognormvariate(0, 1.5), chance.uniform(0, 10), chance.choice("abc")
        effect = math.log(dose) + 4 * (age > 5) + (ward == "a") + chance.gauss(0, 0.1)
        lines.append(f"{dose:.3g},{age:.2f},{chance.random():.2f},{ward},{effect:.2f}")
    return "\n".join(lines) + "\n"


NAMES = (
    *("saved", "saved", "rate 0.3", "rate 0.3.", "v1.2.final", "Größe <b>&", "SAVED.PDF"),
    *("saved.xlsx", "saved.mlpgui", "saved.json", "line.csv", "line", "mixed.csv"),
)
FILES = {
    "mixed.csv": "when,colour,size,<i>kind\n"
    + "".join(
        f"2024-01-{n + 1:02},{'rgb'[n % 3]},{'?' if n % 7 == 0 else n * n % 11},{'x&y' if n % 2 else '=z'}\n"
        for n in range(28)
    ),
    "xor.csv": "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n",
    "line.csv": "x,y\n" + "".join(f"{n % 9 / 4},{n * 1.5e6 + 0.5}\n" for n in range(20)),
    "doses.csv": _doses(),
    "rare.csv": "size,age,kind\n"
    + "".join(
        f"{n * 37 % 101},{n * 13 % 47},{'sick' if n * 37 % 101 + n % 20 > 92 else 'fine'}\n"
        for n in range(120)
    ),
    "months.csv": "month,price,sold\n"
    + "".join(
        f"{2020 + n // 12}-{n % 12 + 1:02},{n * 7 % 5},{50 + n + 9 * math.sin(n / 2):.1f}\n"
        for n in range(48)
    ),
    "one-class.csv": "x,y\n1,a\n2,a\n",
    "ragged.csv": "x,y\n1,2\n3,4,5\n6,7\n",
}
_TABS = {
    "doses.csv": ("predict", "results", "boundary", "step_through"),
    "rare.csv": ("predict", "results", "compare", "data"),
    "months.csv": ("predict", "data"),
    "mixed.csv": ("predict", "data", "step_through"),
    "line.csv": ("boundary", "compare"),
    "digits": ("predict", "results", "boundary"),
}
VISITS = [(table, tab) for table, tabs in _TABS.items() for tab in tabs]
"""Between them they bring out every page. A name without a suffix is a sample's."""

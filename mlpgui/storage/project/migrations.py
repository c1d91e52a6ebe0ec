"""From the documents of earlier project formats to today's, a version at a time."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.table import Column
from mlpgui.evaluation.predictions import widened, with_new_classes

Json = dict[str, Any]
Fetch = Callable[[Json], NDArray[Any]]


def migrate(document: Json, fetch: Fetch) -> None:
    """`fetch` gives the array that an entry refers to. An array may be put in an entry's place."""
    if document["version"] < 2:
        for table in document["tables"]:
            _notes_to_2(table)
        for run in document["runs"]:
            if run["snapshot"]:
                _snapshot_to_2(run["snapshot"], fetch)
            if run["evaluation"]:
                _evaluation_to_2(run["evaluation"], run["design"]["method"])
                _name_new_classes(run["evaluation"], document["tables"], fetch)


def _notes_to_2(owner: Json) -> None:
    owner["notes"] = list(map(_note_to_2, owner["notes"]))


def _note_to_2(text: str) -> Json:
    """Version 1 saved a note's sentences, from which its values cannot be told."""
    flagged = re.fullmatch(r"(?s)(.*) \((--[^()]*)\)\.", text)
    text, flag = (f"{flagged[1]}.", flagged[2]) if flagged else (text, "")
    advised = re.fullmatch(r"(?s)(.*\.) ((?:If|To) [^.“”]*\.)", text)
    fact, remedy = advised.groups() if advised else (text, "")
    return {"kind": "text", "fact": fact, "remedy": remedy, "flag": flag}


def _snapshot_to_2(snapshot: Json, fetch: Fetch) -> None:
    """Version 1 did not say which epoch's weights it had kept, so they are looked up."""
    state, memory, weights = (
        snapshot["course"],
        snapshot["memory"],
        fetch(snapshot["model"]["weights"]),
    )
    state |= {"good_epoch": state["epoch"], "good_loss": None}
    snapshot |= {"kept_epoch": None, "engine": _note_to_2(snapshot["engine"])}
    _notes_to_2(snapshot)
    if "best" in memory and np.array_equal(fetch(memory["best"]), weights):
        snapshot["kept_epoch"] = state["best_epoch"]
    elif state["ending"] == "diverged":
        frames = snapshot["frames"]
        alike = (fetch(frames["values"]) == weights).all(axis=1)
        snapshot["kept_epoch"] = next(iter(fetch(frames["epochs"])[alike].tolist()), None)
    if snapshot["settings"]["validation_rule"] == "standard":
        # It must go on with the validation rows that it began with, which followed no groups.
        snapshot["settings"]["validation_rule"] = "random"
    if memory:
        memory["good"] = np.array([weights] * 3)


def _evaluation_to_2(evaluation: Json, chosen: Json) -> None:
    """Version 1 saved the sentence that says where a score comes from, in place of its values."""
    plan, words = chosen | {"mode": evaluation["mode"]}, evaluation["rows"]
    if found := re.fullmatch(r"in (?:nested )?(\d+)-fold.*", words):
        plan["folds"] = int(found[1])
    elif chosen["mode"] == "auto":
        plan["percent"] = 80.0
    searched = words.startswith("in nested") or words.endswith("kept from the search")
    evaluation |= {"plan": plan, "searched": searched}
    _notes_to_2(evaluation)


def _name_new_classes(evaluation: Json, tables: list[Json], fetch: Fetch) -> None:
    """Version 1 had the code -1 for every class of a test file that the network never learnt."""
    found = evaluation["predictions"]
    if not found["classes"] or (fetch(found["truth"]) >= 0).all():
        return
    columns = tables[evaluation["plan"]["test"]]["columns"]
    (stored,) = (column for column in columns if column["name"] == found["names"][0])
    cells = Column("", stored["kind"], fetch(stored["values"]), tuple(stored["labels"]))
    truth, classes = with_new_classes(cells.take(fetch(found["rows"])), tuple(found["classes"]))
    found |= {name: widened(fetch(found[name]), len(classes)) for name in ("answers", "guesses")}
    found |= {"truth": truth, "classes": classes}

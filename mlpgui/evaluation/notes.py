"""What a test says of its test file, and a search of its short cuts."""

from mlpgui.notes import Kinds, Note

KINDS = Kinds()


@KINDS.add
def class_unknown(example: str, rows: int) -> Note:
    return Note(
        f"A class that the network never learnt, such as “{example}”, counts as a mistake. "
        f"Rows with such a class: {rows:,}."
    )


@KINDS.add
def label_unknown(column: str, example: str, rows: int) -> Note:
    return Note(
        f"Column “{column}”: {rows_have(rows)} a label that the network never saw, such as "
        f"“{example}”. Such a label is treated as missing."
    )


@KINDS.add
def more_notes(count: int) -> Note:
    return Note(f"{count:,} more like these.", "Predict lists them.")


@KINDS.add
def searched_each_fold() -> Note:
    return Note("Each fold held a shorter search of its own.")


@KINDS.add
def compared_on_sample(rows: int) -> Note:
    return Note(f"To keep to the time, candidates were compared on {rows:,} rows.")


@KINDS.add
def tested_on_sample() -> Note:
    return Note(
        "To keep to the time, the score is that of a network trained on a sample of the training "
        "rows. Trained on all of them, it should do as well or better."
    )


def rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"

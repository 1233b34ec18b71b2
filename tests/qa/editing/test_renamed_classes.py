"""A class that the comparison renamed never gets the reference's name in the set."""

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing.deliveries import rewrite, sized_set

GOLD = sized_set(*(("a.jpg", "car", (x, 10, x + 40, 50)) for x in (10, 60)))
HEADER, RENAMES = "image,label,x1,y1,x2,y2\n", {"auto": "car"}
STOPS = "renamed the class 'auto' to 'car'. Give the same --rename-classes"


def test_a_finding_that_is_not_applied_shows_the_sets_own_name(local, save, tmp_path):
    delivery = save("set.csv", f"{HEADER}a.jpg,auto,10,10,38,50\n")
    local.compare(GOLD, delivery, rename_classes=RENAMES).write_csv(found := tmp_path / "f.csv")
    decisions = {"missing": "accept", "loose": "reject"}
    # The findings of 0.2.0 have no column on the reading.
    rewrite(
        found,
        lambda rows: [
            row | {"decision": decisions[row["kind"]], "candidate_reading": ""} for row in rows
        ],
    )
    with pytest.raises(AnnotationError, match=STOPS):
        boxscore.apply(delivery, found, tmp_path / "fixed.csv")
    boxscore.apply(delivery, found, fixed := tmp_path / "fixed.csv", rename_classes=RENAMES)
    assert fixed.read_text() == delivery.read_text() + "a.jpg,auto,60,10,100,50\n"


@pytest.mark.parametrize("rows", ["", "a.jpg,bus,60,10,100,50\n"], ids=["missing", "wrong_label"])
def test_the_findings_record_the_sets_own_name(mend, save, rows):
    right = f"{HEADER}a.jpg,auto,10,10,50,50\n"
    delivery = save("set.csv", right + rows)
    with pytest.raises(AnnotationError, match=STOPS):
        mend(GOLD, delivery, {"rename_classes": RENAMES})
    fixed, _ = mend(GOLD, delivery, rename_classes=RENAMES)
    assert fixed.read_text() == f"{right}a.jpg,auto,60,10,100,50\n"


@pytest.mark.parametrize(
    ("rows", "kind"), [("", "missing"), ("a.jpg,car,60,10,100,50\n", "wrong_label")]
)
def test_a_class_whose_name_is_renamed_to_another_needs_a_person(mend, save, rows, kind):
    gold = sized_set(("a.jpg", "van", (10, 10, 50, 50)), ("a.jpg", "car", (60, 10, 100, 50)))
    delivery = save("set.csv", f"{HEADER}a.jpg,car,10,10,50,50\n{rows}")
    fixed, applied = mend(gold, delivery, rename_classes={"car": "van"})
    [left] = applied.needs_person
    assert (left.kind, applied.applied, fixed.read_text()) == (kind, {}, delivery.read_text())
    assert "no name for the class 'car'" in left.reason


def test_classes_that_swap_their_names_are_written_under_the_sets_own(mend, save):
    right = f"{HEADER}a.jpg,van,10,10,50,50\n"
    fixed, _ = mend(GOLD, save("set.csv", right), rename_classes={"car": "van", "van": "car"})
    assert fixed.read_text() == f"{right}a.jpg,van,60,10,100,50\n"

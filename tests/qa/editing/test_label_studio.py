"""A Label Studio export changes where a finding says, and in no other byte."""

import json

from tests.qa.editing import deliveries as made
from tests.qa.scenes import set_of


def test_each_annotator_gets_their_own_boxes(mend, local, save):
    box = made.Drawn(1, 1, "car", 10, 10, 40, 40, "red", False)
    relation = {"type": "relation", "from_id": "r0", "to_id": "r1"}
    work = {1: [box, box._replace(x=300)], 2: [box._replace(label="bus")], 3: []}
    annotations = [
        {
            "completed_by": who,
            "result": [*made.studio_results(boxes), *([relation] if who == 1 else [])],
        }
        for who, boxes in work.items()
    ]
    export = save("a.json", [{"id": 1, "data": {"pic": "a.jpg"}, "annotations": annotations}])
    reference = set_of([("a.jpg", "car", box.edges)])
    fixed, applied = mend(reference, export, {"by": "annotator"})
    assert applied.applied == {"missing": 1, "extra": 1, "wrong_label": 1}
    assert not local.compare(reference, fixed, by="annotator").findings
    assert [len(one["result"]) for one in json.loads(fixed.read_text())[0]["annotations"]] == [
        3,
        3,
        1,
    ]

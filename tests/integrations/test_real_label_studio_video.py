"""boxscore interpolates a video's keyframes as a real Label Studio does."""

import json

import numpy as np
import pytest

from boxscore import read
from tests.integrations.label_studio import api  # noqa: F401 (a fixture)

pytestmark = pytest.mark.timeout(600)

CONFIG = """<View>
  <Video name="video" value="$video"/>
  <Labels name="kind" toName="video"><Label value="car"/><Label value="bus"/></Labels>
  <VideoRectangle name="box" toName="video"/>
  <Choices name="colour" toName="video" perRegion="true">
    <Choice value="red"/><Choice value="blue"/>
  </Choices>
</View>"""
FIELDS = ("x", "y", "width", "height", "rotation")


def random_results(random, length):
    for number in range(8):
        frames = np.sort(random.choice(length, random.integers(1, 6), replace=False)) + 1
        sequence = [
            {"frame": frame, "enabled": bool(random.random() < 0.7), "time": frame / 24}
            | dict(zip(FIELDS, random.uniform([1] * 4 + [-180], [50] * 4 + [180]), strict=True))
            for frame in frames.tolist()
        ]
        value = {"framesCount": length, "duration": length / 24, "sequence": sequence}
        shared = {"id": f"r{number}", "to_name": "video"}
        box = value | {"labels": [("car", "bus")[number % 2]]}
        yield shared | {"from_name": "box", "type": "videorectangle", "value": box}
        colour = value | {"choices": ["red"]}
        yield shared | {"from_name": "colour", "type": "choices", "value": colour}


@pytest.fixture(scope="module")
def project(api):  # noqa: F811
    path = f"/api/projects/{api('POST', '/api/projects/', {'label_config': CONFIG})['id']}"
    random = np.random.default_rng(0)
    tasks = [
        {
            "data": {"video": f"/videos/{name}.mp4"},
            "annotations": [{"result": list(random_results(random, n)), "ground_truth": False}],
        }
        for name, n in {"gate": 40, "yard": 25}.items()
    ]
    api("POST", f"{path}/import", tasks)
    return path


def rows_of(video):
    """Lists each box's video, frame, class, x, y, width, height and rotation."""
    percent = 100 * np.column_stack([video.boxes[:, :2], video.boxes[:, 2:] - video.boxes[:, :2]])
    names = (
        video.sequences[video.image],
        video.frames[video.image],
        np.array(video.classes)[video.label],
    )
    return sorted(zip(*names, *percent.T, video.turns[:, 2], strict=True))


@pytest.mark.parametrize("form", ["JSON", "JSON_MIN"])
@pytest.mark.parametrize("interpolate", ["false", "true"])
def test_every_export_gives_the_boxes_that_it_interpolates(api, project, save, form, interpolate):  # noqa: F811
    address = f"{project}/export?exportType={{}}&interpolate_key_frames={{}}"
    expected = sorted(
        (task["data"]["video"][8:-4], one["frame"], *value["labels"], *map(one.get, FIELDS))
        for task in api("GET", address.format("JSON", "true"))
        for result in task["annotations"][0]["result"]
        if result["type"] == "videorectangle" and (value := result["value"])
        for one in value["sequence"]
    )
    video = read(save("export.json", api("GET", address.format(form, interpolate))))
    found = rows_of(video)
    assert len(expected) > 200
    assert [row[:3] for row in found] == [row[:3] for row in expected]
    np.testing.assert_allclose([row[3:] for row in found], [row[3:] for row in expected], atol=1e-9)
    assert len(set(zip(video.sequences[video.image], video.tracks, strict=True))) == 16
    if form == "JSON":
        assert set(video.attributes["colour"]) == {"red"}


def test_findings_land_on_their_video(api, project, local, save, tmp_path):  # noqa: F811
    tasks = api("GET", f"{project}/export?exportType=JSON")
    gold = save("gold.json", tasks)
    del tasks[0]["annotations"][0]["result"][:2]
    report = local.compare(gold, save("work.json", tasks), image_size=(640, 480))
    report.write_findings(tmp_path / "fix.json", "label-studio")
    api("POST", f"{project}/import/predictions", json.loads((tmp_path / "fix.json").read_text()))
    [prediction] = api("GET", f"/api/tasks/{tasks[0]['id']}/")["predictions"]
    assert {one["type"] for one in prediction["result"]} == {"videorectangle"}

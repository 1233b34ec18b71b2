"""What boxscore writes for Label Studio goes into a real one."""

import json

import pytest

from boxscore import AnnotationSet, read
from tests.integrations.label_studio import (
    CONFIG,
    FLAWED,
    api,  # noqa: F401 (a fixture)
)

pytestmark = pytest.mark.timeout(600)

GOLD = AnnotationSet.from_arrays(
    ["street.jpg"] * 3,
    ["car", "bus", "person"],
    [[160, 120, 160, 120, 0], [520, 150, 240, 180, 0], [120, 450, 80, 180, 20]],
    format="cxcywhr",
    sizes={"street.jpg": (800, 600)},
)


@pytest.fixture
def project(api, save):  # noqa: F811
    def create(config):
        path = f"/api/projects/{api('POST', '/api/projects/', {'label_config': config})['id']}"

        def upload(file, endpoint="import"):
            api("POST", f"{path}/{endpoint}", json.loads(file.read_text()))
            return save(
                "export.json", api("GET", f"{path}/export?exportType=JSON&download_all_tasks=true")
            )

        return upload

    return create


def test_a_written_set_is_exported_with_the_same_boxes(project, local, tmp_path):
    GOLD.write(tmp_path / "set.json", "label-studio")
    assert local.compare(GOLD, project(CONFIG)(tmp_path / "set.json"), iou=0.999999).f1 == 1


def test_findings_land_on_their_task(api, project, local, save, tmp_path):  # noqa: F811
    upload = project(CONFIG.replace('"label"', '"thing"'))
    work = [{"result": [one | {"from_name": "thing"} for one in FLAWED]}]
    tasks = [{"data": {"image": f"/{name}.jpg"}, "annotations": work} for name in ("a", "street")]
    export = upload(save("tasks.json", tasks))
    report = local.compare(GOLD, export, unlisted_images="ignore")
    report.write_findings(tmp_path / "fix.json", "label-studio")
    before = len(read(export))
    assert len(read(upload(tmp_path / "fix.json", "import/predictions"))) == before
    [prediction] = api("GET", f"/api/tasks/{report.findings[0].task}/")["predictions"]
    assert [one["meta"]["text"] for one in prediction["result"]] == [
        ["Missing: draw this person."],
        ["Wrong class: change car to bus."],
    ]


def test_attributes_come_back_from_their_controls(project, tmp_path):
    controls = """<Choices name="colour" toName="image" perRegion="true">
      <Choice value="red"/><Choice value="blue"/></Choices>
      <Number name="doors" toName="image" perRegion="true"/></View>"""
    attributes = {"colour": ["red", None], "doors": [None, 3]}
    AnnotationSet.from_arrays(
        ["street.jpg"] * 2,
        ["car", "bus"],
        [[80, 60, 240, 180], [400, 60, 640, 240]],
        format="xyxy",
        sizes={"street.jpg": (800, 600)},
        attributes=attributes,
    ).write(tmp_path / "set.json", "label-studio")
    found = read(project(CONFIG.replace("</View>", controls))(tmp_path / "set.json"))
    assert {name: values.tolist() for name, values in found.attributes.items()} == attributes

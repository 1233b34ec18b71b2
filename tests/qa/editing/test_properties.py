"""For any two sets, applying all findings leaves none, and applying none changes nothing."""

import shutil

import pytest

import boxscore
from boxscore import AnnotationError
from tests.qa.editing import deliveries as made
from tests.qa.editing.deliveries import contents, two_sets

SEEDS = range(4)
NAMED = [made.coco, made.yolo, made.voc, made.cvat, made.label_studio, made.table]
NAMED += [made.semicolon_table, made.mot]
PAIRS = [(made.coco, one) for one in (*NAMED, made.results, made.unnamed_yolo)]
PAIRS += [(one, one) for one in NAMED[1:]] + [(made.cvat, made.voc), (made.yolo, made.coco)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("writers", PAIRS, ids=lambda pair: "-".join(one.__name__ for one in pair))
def test_one_round_mends_everything(local, tmp_path, writers, seed):
    gold, delivery = two_sets(seed)
    # A set that has only numbers needs a reference that lists every class.
    gold += [
        gold[0]._replace(frame=6, track=at, label=name, x=120 * at)
        for at, name in enumerate(made.CLASSES)
    ]
    gold, delivery = writers[0](gold, tmp_path / "gold"), writers[1](delivery, tmp_path / "set")
    if seed % 4 == 3:
        (top := tmp_path / "packed" / "top").mkdir(parents=True)
        shutil.move(delivery, top)
        delivery = tmp_path / shutil.make_archive(tmp_path / "set", "zip", tmp_path / "packed")
    options = {"image_size": "640x400"} | [{}, {"inclusive": True}, {"edge_tolerance": 2}][seed % 3]
    before = contents(delivery)
    report = local.compare(gold, delivery, **options)
    report.write_findings(findings := tmp_path / f"findings.{['csv', 'json', 'parquet'][seed % 3]}")
    same, fixed, again = (
        tmp_path / f"{name}{delivery.suffix}" for name in ("same", "fixed", "again")
    )

    assert boxscore.apply(delivery, findings, same, **options).undecided == len(report.findings)
    assert contents(same) == before
    applied = boxscore.apply(delivery, findings, fixed, all=True, **options)
    # Nothing says which id a track should have, so a switch is the one thing that may remain.
    assert {one.kind for one in applied.needs_person} <= {"id_switch"}
    mendable = [one for one in report.findings if one.kind != "id_switch"]
    assert sum(applied.applied.values()) + applied.in_reference == len(mendable) > 5
    assert {one.kind for one in local.compare(gold, fixed, **options).findings} <= {"id_switch"}
    assert contents(delivery) == before
    with pytest.raises(AnnotationError, match="does not fit"):
        boxscore.apply(fixed, findings, again, all=True, **options)
    assert not again.exists()


@pytest.mark.parametrize("write", [*NAMED, made.results, made.unnamed_yolo])
def test_each_finding_is_mended_alone_and_only_once(local, tmp_path, write):
    gold, delivery = two_sets(11)
    gold, delivery = made.coco(gold, tmp_path / "gold"), write(delivery, tmp_path / "set")
    report = local.compare(gold, delivery)
    for at, finding in enumerate({one.kind: one for one in report.findings}.values()):
        report.write_findings(findings := tmp_path / "findings.csv")
        decided = {finding.id: "accept"}
        made.rewrite(
            findings, lambda rows, d=decided: [row | {"decision": d.get(row["id"])} for row in rows]
        )
        fixed, again = (tmp_path / f"{name}{at}{delivery.suffix}" for name in ("fixed", "again"))
        assert boxscore.apply(delivery, findings, fixed).applied == {finding.kind: 1}
        left = {one.id for one in local.compare(gold, fixed).findings}
        gone = [one for one in report.findings if one.id not in left]
        assert finding.kind in {one.kind for one in gone}
        assert {one.image for one in gone} == {finding.image}
        with pytest.raises(AnnotationError, match=finding.id):
            boxscore.apply(fixed, findings, again)


@pytest.mark.parametrize("write", [made.coco, made.results, made.cvat, made.table])
def test_an_empty_set_becomes_the_reference(local, mend, tmp_path, write):
    gold = made.coco(two_sets(5)[0], tmp_path / "gold")
    fixed, _ = mend(gold, write([], tmp_path / "set"))
    assert list(local.compare(gold, fixed).findings) == []


def test_fractions_need_no_size(local, mend, tmp_path):
    right, wrong = two_sets(6)
    gold = made.yolo(right, tmp_path / "gold")
    assert not local.compare(gold, mend(gold, made.yolo(wrong, tmp_path / "set"))[0]).findings


@pytest.mark.parametrize("first", [0, 1])
def test_mot_frames_keep_their_own_numbers(local, mend, save, first):
    boxes = "".join(
        f'<box frame="{n}" keyframe="1" outside="0" '
        f'xtl="{50 * n}" ytl="0" xbr="{50 * n + 20}" ybr="9"/>'
        for n in range(4)
    )
    video = save("v.xml", f'<annotations><track id="0" label="car">{boxes}</track></annotations>')
    rows = [f"{n + first},3,{50 * n},0,20,9,1,-1,-1,-1\n" for n in range(4)]
    tracked = save("tracked.txt", rows[0].replace("20", "14") + rows[1])
    assert mend(video, tracked)[0].read_text() == "".join(rows)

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
    assert not applied.needs_person
    assert sum(applied.applied.values()) + applied.in_reference == len(report.findings) > 5
    assert list(local.compare(gold, fixed, **options).findings) == []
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

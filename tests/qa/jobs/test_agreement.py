import numpy as np
import pytest

from boxscore import AnnotationError, TooLargeError, read
from boxscore.core import limits
from tests.qa.scenes import run, set_of

BOX, ELSEWHERE = (0, 0, 10, 10), (50, 50, 60, 60)


def work(**box_by_image):
    return set_of([(image, "car", box) for image, box in box_by_image.items()])


def test_pairs_use_only_the_images_that_both_did(client):
    steps = []
    agreement = client.agree(
        {"1": work(a=BOX, b=BOX), "2": work(b=(0, 0, 10, 8), c=BOX), "3": work(c=ELSEWHERE)},
        progress=lambda *step: steps.append(step),
    )
    rows = [(*pair[:3], pair.tally.f1, pair.tally.mean_iou) for pair in agreement.pairs]
    assert rows == [("1", "2", 1, 1, 0.8), ("1", "3", 0, None, None), ("2", "3", 1, 0, None)]
    assert agreement.overall.f1 == 0.5
    assert [dispute.image for dispute in agreement.disputes] == ["c"]
    assert steps == [(2, 2)]


def test_an_image_is_one_dispute_under_any_of_its_names(local):
    boxes = {"a.jpg": BOX, "a": ELSEWHERE, "images/a.jpg": BOX}
    agreement = local.agree([set_of([(name, "car", box)]) for name, box in boxes.items()])
    ((image, tally, _),) = agreement.disputes
    assert (image, tally.tp, tally.fp + tally.fn) == ("a.jpg", 1, 4)
    assert len(set(agreement.annotators)) == 3


def test_refusals(local):
    with pytest.raises(AnnotationError, match="two annotators or more"):
        local.agree(work(a=BOX))
    with pytest.raises(AnnotationError, match="No image was done by two"):
        local.agree([work(a=BOX), work(b=BOX)])
    with pytest.raises(TooLargeError, match="annotators"):
        local.agree([work(a=BOX)] * (limits.ANNOTATORS + 1))


def test_the_order_of_two_annotators_changes_no_score(local):
    twice = set_of([("a", "car", box) for box in (BOX, BOX, (5, 5, 5, 9), (7, 7, 7, 7))])
    once = set_of([("a", "car", box) for box in (BOX, (5, 5, 5, 9))])
    assert local.agree([twice, once]).overall.f1 == local.agree([once, twice]).overall.f1 == 0.5


def test_a_crowd_of_annotators_gets_each_pairs_own_counts_and_a_short_summary(client, local, save):
    random = np.random.default_rng(0)
    rows = [
        f"{image},{person},{x},0,{x + 10},10"
        for image in range(12)
        for person in random.permutation(20)[:4]
        for x in random.integers(0, 30, 3)
    ]
    path = save("crowd.csv", "\n".join(["image,annotator,x1,y1,x2,y2", *rows]))
    agreement, people = client.agree(path), read(path).split()
    assert len(agreement.notes) == 1
    for pair in agreement.pairs:
        if pair.images:
            alone = local.agree([people[pair.first], people[pair.second]]).overall
            assert pair.tally == alone
    assert len(run("agree", path).stdout.splitlines()) < 35

import pytest

from boxscore import AnnotationError, TooLargeError
from boxscore.core import limits
from tests.compare.scenes import set_of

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
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_an_image_is_one_dispute_under_any_of_its_names(local):
    boxes = {"a.jpg": BOX, "a": ELSEWHERE, "images/a.jpg": BOX}
    agreement = local.agree([set_of([(name, "car", box)]) for name, box in boxes.items()])
    ((image, tally),) = agreement.disputes
    assert (image, tally.tp, tally.fp + tally.fn) == ("a.jpg", 1, 4)
    assert len(set(agreement.annotators)) == 3


def test_refusals(local):
    with pytest.raises(AnnotationError, match="two annotators or more"):
        local.agree(work(a=BOX))
    with pytest.raises(AnnotationError, match="No image was done by two"):
        local.agree([work(a=BOX), work(b=BOX)])
    with pytest.raises(TooLargeError, match="annotators"):
        local.agree([work(a=BOX)] * (limits.ANNOTATORS + 1))

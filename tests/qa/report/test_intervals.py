"""The 95% intervals cover the truth in simulations, and are no wider than they must be."""

import numpy as np
import pytest
from scipy import stats

from boxscore import AnnotationSet
from boxscore.core.results import ABSENT, Matching, finding_rows
from boxscore.qa.report.intervals import Groups, interval_of
from boxscore.qa.report.samples import Sample
from tests.qa.scenes import run, set_of

TRIALS = 100


def stills(count, found=None):
    return set_of(
        [(str(at), "car", (0, 0, 9, 9)) for at in range(count)][:found],
        all_images=list(map(str, range(count))),
    )


@pytest.mark.parametrize(("right", "count"), [(18, 18), (0, 5), (7, 10), (950, 1000)])
def test_with_one_box_on_each_image_it_is_clopper_and_pearson(local, right, count):
    exact = stats.binomtest(right, count).proportion_ci()
    interval = local.compare(stills(count), stills(count, right)).intervals["recall"]
    assert interval == pytest.approx(exact, abs=0.06 * (exact.high - exact.low))


def test_a_flawless_handful_does_not_settle_a_strict_rule(local, tmp_path):
    report = local.compare(
        stills(18), stills(18), require=["recall>=0.999", "recall>=0.5", "f1>=1"]
    )
    strict, impossible = report.unsettled
    # The exact answer is that 0.025 ** (1 / n) reaches 0.999 at n = 3,688.
    assert (strict.rule, impossible.more_images) == ("recall>=0.999", None)
    assert strict.more_images == pytest.approx(3670, rel=0.1)
    more = stills(18 + strict.more_images)
    assert local.compare(more, more, require="recall>=0.999").unsettled == []
    stills(18).write(path := tmp_path / "gold.csv")
    printed = run("compare", path, path, "--require", "recall>=0.999").stdout
    assert f"about {strict.more_images:,} more gold images would settle it" in printed


def test_rules_on_a_class_a_size_and_an_attribute_are_warned_of_too(local):
    boxes = set_of(
        [("a", "car", (at, 0, at + 9, 9)) for at in range(0, 180, 10)], attributes={"x": [2] * 18}
    )
    rules = ["car:recall>=0.9", "small.f1>=0.9", "attributes.x>=0.9"]
    assert local.compare(boxes, boxes, require=[*rules, "missing<=0"]).unsettled_rules == rules


STILLS = {
    "independent mistakes": lambda random, count, rate: np.full(count, rate),
    "hard and easy images": lambda random, count, rate: random.beta(2 * rate, 2 - 2 * rate, count),
    "whole images skipped": lambda random, count, rate: random.random(count) < rate,
}


@pytest.mark.parametrize("chances", STILLS.values(), ids=STILLS)
@pytest.mark.parametrize(("count", "rate"), [(2, 0.7), (5, 0.9), (18, 0.99), (40, 0.95), (40, 0.5)])
def test_coverage_on_still_images(chances, count, rate):
    random, covered = np.random.default_rng(count), 0
    for _ in range(TRIALS):
        total = random.geometric(0.25, count)
        low, high = interval_of(
            [Groups(random.binomial(total, chances(random, count, rate)), total)]
        )
        covered += low <= rate <= high
    assert covered / TRIALS >= 0.93


def test_many_images_give_an_interval_near_the_normal_one():
    right = np.random.default_rng(0).binomial(5, 0.9, 2000)
    low, high = interval_of([Groups(right, np.full(2000, 5))])
    assert high - low == pytest.approx(2 * 1.96 * (0.9 * 0.1 / 10_000) ** 0.5, rel=0.1)


def bursts(random, video, frame, track, rate):
    return (random.random((video.max() + 1, frame.max() // 10 + 1)) < rate)[video, frame // 10]


VIDEOS = {
    "whole tracks missed": lambda random, video, frame, track, rate: (
        random.random(track.max() + 1) < rate
    )[track],
    "stretches skipped": bursts,
    "good and bad videos": lambda random, video, frame, track, rate: (
        random.random(len(video)) < random.beta(10 * rate, 10 - 10 * rate, video.max() + 1)[video]
    ),
}


@pytest.mark.parametrize(
    ("name", "videos", "has_ids"),
    [
        ("whole tracks missed", 1, True),
        ("whole tracks missed", 1, False),
        ("whole tracks missed", 4, True),
        ("stretches skipped", 1, True),
        ("stretches skipped", 4, False),
        ("good and bad videos", 4, True),
        ("good and bad videos", 10, True),
    ],
)
@pytest.mark.slow
def test_coverage_on_video(local, name, videos, has_ids):
    video, frame, own = np.indices((videos, 120, 8)).reshape(3, -1)
    track, rate = 8 * video + own, 0.85
    gold = AnnotationSet.from_arrays(
        video * 1000 + frame, None, np.column_stack([own, own, own + 0.5, own + 0.5]) * 20,
        format="xyxy", sequences=video.astype(str), frames=frame, tracks=track if has_ids else None,
    )  # fmt: skip
    alignment = local.compare(gold, gold).alignment
    random, covered, widths = np.random.default_rng(videos), 0, []
    for _ in range(TRIALS):
        is_found = VIDEOS[name](random, video, frame, track, rate)[alignment.reference.position]
        found, missed = np.flatnonzero(is_found), np.flatnonzero(~is_found)
        findings = finding_rows("missing", missed, ABSENT)
        matching = Matching(np.column_stack([found, found]), None, None, findings, None)
        low, high = interval_of(Sample(alignment, matching).rate("recall"))
        covered += low <= rate <= high
        widths.append(high - low)
    assert covered / TRIALS >= 0.93
    assert np.median(widths) < (0.6 if videos == 1 else 0.4)

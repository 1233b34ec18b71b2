"""Merging annotators and finding label errors, in memory. Real sets need BOXSCORE_CORPUS."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks import review_sets
from benchmarks.peers.label_tools import (
    Fused,
    boxes_fusion,
    intersect_merge,
    object_lab,
    object_lab_by_thresholds,
)
from benchmarks.results import Figure, Result
from benchmarks.spoiling import possible_errors, ranking_precision, spoil
from benchmarks.timing import Call, Effort, medians
from boxscore import AnnotationSet, Client
from boxscore.core.types import Floats

SEEDS = 16
SCORES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)


def merge_quality(effort: Effort) -> Iterator[Result]:
    with Client.local() as client:
        for gold, crowd in review_sets.real_crowd():
            yield replace(_merged(client, "a real crowd", gold, [crowd]), limit=0.545)
            threes = [review_sets.thinned(crowd, 3, seed) for seed in range(5)]
            yield replace(_merged(client, "three of it an image, 5 draws", gold, threes), lead=1)
        gold, team = review_sets.simulated_crowd(200 // effort.shrink, 3)
        yield replace(_merged(client, "three simulated annotators", gold, [team]), lead=1)


def _merged(
    client: Client, name: str, gold: AnnotationSet, teams: Sequence[AnnotationSet]
) -> Result:
    """Against each peer at the setting that turns out best on this very gold."""

    def f1(merged: AnnotationSet) -> float:
        return fmean(client.compare(gold, merged, iou=at / 20).f1 or 0 for at in range(10, 20))

    def kept(team: AnnotationSet, fused: Fused, score: float) -> AnnotationSet:
        keep = fused.score >= score - 1e-6
        images, labels = np.array(team.images)[fused.image], np.array(team.classes)[fused.label]
        return AnnotationSet.from_arrays(
            images[keep], labels[keep], fused.boxes[keep], format="xyxy"
        )

    trials = defaultdict(list)
    for team in teams:
        runs = {
            ("ensemble-boxes", iou): boxes_fusion(team, iou)() for iou in (0.2, 0.3, 0.4, 0.5, 0.6)
        }
        runs |= {("Datumaro", iou): intersect_merge(team, iou) for iou in (0.3, 0.4, 0.5)}
        for (peer, iou), fused in runs.items():
            for score in SCORES:
                trials[peer, f"IoU {iou}, score {score}"].append(f1(kept(team, fused, score)))
    figures = sorted(
        (Figure(*key, fmean(one)) for key, one in trials.items()), key=lambda one: one.value
    )
    ours = fmean(f1(client.merge(team).annotations) for team in teams)
    return Result(f"merging {name}", ours, "F1", list({one.peer: one for one in figures}.values()))


def merge_speed(effort: Effort) -> Iterator[Result]:
    teams = {}
    for _, crowd in review_sets.real_crowd():
        teams["a real crowd"] = crowd
    for images in (100, 5000 // effort.shrink):
        teams[f"5 annotators of {images:,} images"] = review_sets.simulated_crowd(images)[1]
    with Client.local() as client:
        for name, team in teams.items():
            peer = {"ensemble-boxes": boxes_fusion(team, 0.4)}
            yield _race(f"merging {name}", partial(client.merge, team), peer, effort, lead=10)
            whole = partial(lambda team: client.merge(team).as_dict(), team)
            yield _race("the same, with disputes, hints and scorecards", whole, peer, effort)


def crowd_growth(effort: Effort) -> Iterator[Result]:
    with Client.local() as client:
        for _, crowd in review_sets.real_crowd():
            assert review_sets.CORPUS
            path = review_sets.CORPUS / "crowd/annotations.csv"
            larger = [review_sets.repeated(crowd, times) for times in (1, 10, 100)]
            for name in ("agree", "merge"):
                work = partial(lambda method, team: method(team).as_dict(), getattr(client, name))
                from_file, *times = medians([partial(work, one) for one in (path, *larger)], 3)
                yield Result(
                    f"{name}: a real crowd's file to the whole summary", from_file, limit=1
                )
                yield Result(f"{name}: 10 times its boxes", times[1] / times[0], "×", limit=13)
                yield Result(f"{name}: 10 times that again", times[2] / times[1], "×", limit=13)


def label_errors(effort: Effort) -> Iterator[Result]:
    """Ranks spoiled images, against ObjectLab as it comes and at its best setting for each row."""
    with Client.local() as client:
        simulated = "a simulated model", *review_sets.simulated_model(200)
        for name, clean, model in (*review_sets.real_models(client), simulated):
            draws = []
            for seed in range(SEEDS // effort.shrink):
                spoiled, errors = spoil(clean, seed)
                rankings = object_lab_by_thresholds(spoiled, model)
                rankings["defaults"] = object_lab(spoiled, model, overlaps=True)()
                rankings["boxscore"] = _suspicion(client, spoiled, model)
                draws.append((rankings, errors))
            every_kind = possible_errors(clean)
            for kinds in (every_kind, *zip(every_kind)):
                precision = {
                    way: fmean(ranking_precision(one[way], errors, kinds) for one, errors in draws)
                    for way in rankings
                }
                value = precision.pop("boxscore")
                best = max(precision, key=precision.__getitem__)
                peers = [Figure("ObjectLab", way, precision[way]) for way in {"defaults", best}]
                which, lead = ("all errors", 1.5) if kinds is every_kind else (kinds[0], 1)
                yield Result(f"ranking spoiled images of {name}: {which}", value, "AP", peers, lead)


def check_speed(effort: Effort) -> Iterator[Result]:
    images = 5000 // effort.shrink
    with Client.local() as client:
        simulated = f"{images:,} simulated images", *review_sets.simulated_model(images)
        for name, clean, model in (*review_sets.real_models(client), simulated):
            spoiled, _ = spoil(clean, 0)
            ours = partial(_suspicion, client, spoiled, model)
            peer = {"cleanlab": object_lab(spoiled, model, overlaps=False)}
            yield _race(f"ranking the images of {name}", ours, peer, effort, lead=10)


def _suspicion(client: Client, annotations: AnnotationSet, model: AnnotationSet) -> Floats:
    ranked = {
        one.image: one.suspicion for one in client.check(annotations, model).worst_images(None)
    }
    return np.array([ranked[name] for name in annotations.images])


def _race(
    work: str, ours: Call, peers: dict[str, Call], effort: Effort, lead: float | None = None
) -> Result:
    """The answers differ by design. The rows on quality judge them."""
    calls = [ours, *peers.values()]
    for call in calls:
        call()
    value, *times = medians(calls, effort.at_most(5).rounds)
    figures = [Figure(peer, "", time) for peer, time in zip(peers, times, strict=True)]
    return Result(work, value, peers=figures, lead=lead)


ROWS = {
    "merge-quality": merge_quality,
    "merge-speed": merge_speed,
    "crowd-growth": crowd_growth,
    "label-errors": label_errors,
    "check-speed": check_speed,
}

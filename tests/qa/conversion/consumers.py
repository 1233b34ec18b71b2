"""Loads files with the tools that will use them. It runs in an environment that has those tools.

Its arguments are triples of a tool, a path and a format. It prints what each tool read, as JSON.
"""

import contextlib
import json
import sys


def ultralytics(path, task):
    from ultralytics.data import YOLODataset
    from ultralytics.data.utils import check_det_dataset

    data = check_det_dataset(path, autodownload=False)
    found = {"names": list(data["names"].values())}
    for split in ("train", "val"):
        labels = YOLODataset(img_path=data[split], data=data, task=task).labels
        found[split] = {
            one["im_file"].rpartition("/")[2]: [one["cls"].ravel().tolist(), one["bboxes"].tolist()]
            for one in labels
        }
    return found


def datumaro(path, format):
    from datumaro import AnnotationType, Dataset

    dataset = Dataset.import_from(path, format)
    labels = dataset.categories()[AnnotationType.label]
    return [
        {"image": item.id, "label": labels[box.label].name, "box": list(box.points)}
        | box.attributes
        for item in dataset
        for box in item.annotations
        if box.type == AnnotationType.bbox
    ]


def trackeval(path, benchmark):
    """Returns, for each video, how many true and tracked boxes are scored on each frame."""
    from trackeval.datasets import MotChallenge2DBox

    settings = {"GT_FOLDER": f"{path}/gt", "TRACKERS_FOLDER": f"{path}/trackers"}
    settings |= {"BENCHMARK": benchmark, "SKIP_SPLIT_FOL": True, "PRINT_CONFIG": False}
    dataset, found = MotChallenge2DBox(settings | {"SEQMAP_FILE": f"{path}/videos.txt"}), {}
    for video in dataset.seq_list:
        data = dataset.get_preprocessed_seq_data(
            dataset.get_raw_seq_data("run", video), "pedestrian"
        )
        found[video] = [[len(one) for one in data[side]] for side in ("gt_ids", "tracker_ids")]
    return found


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        requests = zip(*[iter(sys.argv[1:])] * 3, strict=True)
        results = [globals()[tool](path, format) for tool, path, format in requests]
    print(json.dumps(results))

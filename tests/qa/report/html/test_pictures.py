"""Boxes must sit on their objects, as the pixels on the screen show."""

import io
import itertools
import json

import numpy as np
import pytest
from PIL import Image

from boxscore import AnnotationSet
from boxscore.qa.report.html import thumbnails
from tests.qa.scenes import set_of

QUARTER_TURN = Image.Exif()
QUARTER_TURN[0x0112] = 6


def photo(path, size, *boxes, **saving):
    """White objects on black."""
    picture = Image.new("L", size)
    for box in boxes:
        picture.paste(255, box)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, quality=95, **saving)


def declared(save, size, box):
    left, top, right, bottom = box
    document = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": size[0], "height": size[1]}],
        "categories": [{"id": 1, "name": "car"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [left, top, right - left, bottom - top]}
        ],
    }
    return save("gold.json", json.dumps(document))


def inside_the_box(page):
    """The grey levels under the first finding's box, in its close view."""
    page.click("article a:visible")
    place = page.locator("#viewer g[data-kind] path").evaluate(
        "p => p.getBoundingClientRect().toJSON()"
    )
    page.click("#bare")
    clip = {name: place[name] for name in ("x", "y", "width", "height")}
    return np.asarray(Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("L"))


@pytest.mark.parametrize("size", [(700, 525), (1024, 768), (1100, 825)])
def test_a_small_sign_is_sharp_whatever_the_photos_size(show, local, tmp_path, size):
    stripes = [(500 + x, 300, 501 + x, 317) for x in range(1, 17, 2)]
    photo(tmp_path / "a.png", size, *stripes)
    report = local.compare(set_of([("a.png", "sign", (500, 300, 517, 317))]), set_of([]))
    levels = inside_the_box(show(report, tmp_path))
    row = levels[len(levels) // 2]
    assert sum(white for white, _ in itertools.groupby(row > 200)) == len(stripes)
    assert ((row < 40) | (row > 215)).mean() > 0.9


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_drawing_on_a_transparent_png_stands_out(show, local, tmp_path, mode):
    rows = [(name, "car", (100, 100, 200, 200)) for name in ("black", "white")]
    for name, _, _ in rows:
        drawing = Image.new("RGBA", (300, 300))
        drawing.paste(name, (100, 100, 150, 200))
        drawing.convert(mode).save(tmp_path / f"{name}.png")
    page = show(local.compare(set_of(rows), set_of([])), tmp_path)
    for sign in (1, -1):
        ink, ground = (half.mean() for half in np.array_split(inside_the_box(page), 2, axis=1))
        assert sign * (ground - ink) > 150
        page.keyboard.press("Escape")
        page.fill("#search", "white")


@pytest.mark.slow
def test_a_jpeg_of_200_megapixels_is_shown(show, local, tmp_path):
    box = 8000, 6000, 8400, 6400
    photo(tmp_path / "a.jpg", (16_320, 12_240), box)
    page = show(local.compare(set_of([("a.jpg", "car", box)]), set_of([])), tmp_path)
    assert inside_the_box(page).mean() > 235


@pytest.mark.parametrize("grey", [0, 150, 255])
def test_boxes_show_in_black_and_white_print(show, local, tmp_path, grey):
    Image.new("L", (400, 300), grey).save(tmp_path / "a.png")
    sets = (set_of([("a.png", "car", (left, 100, left + 100, 200))]) for left in (50, 250))
    page = show(local.compare(*sets), tmp_path)
    page.keyboard.press("j")  # On the screen, this dims the other boxes.
    page.emulate_media(media="print")
    figure = page.locator("figure svg").screenshot()
    levels = np.asarray(Image.open(io.BytesIO(figure)).convert("L")).astype(int)
    scale = levels.shape[1] / 400
    for left in (50, 250):
        rows, columns = slice(round(196 * scale), round(204 * scale)), round(left * scale)
        assert np.ptp(levels[rows, columns + 10 : columns + 60]) > 180


@pytest.mark.parametrize("screen", [(1280, 720), (360, 640), (740, 360)])
def test_a_tiny_finding_on_a_huge_photo_gets_a_sharp_close_view(show, local, tmp_path, screen):
    stripes = [(5000 + x, 3000, 5002 + x, 3024) for x in range(0, 24, 4)]
    photo(tmp_path / "a.jpg", (8000, 6000), *stripes)
    page = show(
        local.compare(set_of([("a.jpg", "car", (5000, 3000, 5024, 3024))]), set_of([])), tmp_path
    )
    page.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
    levels = inside_the_box(page)
    assert len(levels) > 70
    is_white = levels[len(levels) // 2] > 200
    assert sum(white for white, _ in itertools.groupby(is_white)) == len(stripes)


def test_tags_hide_neither_boxes_nor_each_other(show, local):
    corners = np.random.default_rng(0).uniform(1500, 4500, (25, 2))
    ours = set_of([("a", "car", (*corner, *corner + 24)) for corner in corners])
    page = show(local.compare(ours, set_of([]), image_size="8000x6000"))
    circles, boxes = (
        np.array(
            page.locator(f"article {what}").evaluate_all(
                "all => all.map(one => one.getBoundingClientRect())"
                ".map(r => [r.left, r.top, r.right, r.bottom])"
            )
        )
        for what in (".tag circle", "g[data-kind] path")
    )
    others = np.vstack([circles, boxes])[None]
    meet = (circles[:, None, :2] + 1 < others[..., 2:]) & (
        others[..., :2] < circles[:, None, 2:] - 1
    )
    assert meet.all(axis=2).sum(axis=1).tolist() == [1] * 25  # Each meets itself.


@pytest.mark.parametrize(
    ("has_exif_rotation", "size", "box", "remark"),
    [
        (False, (400, 200), (300, 20, 380, 60), None),
        (False, (200, 100), (150, 10, 190, 30), "scaled to that size"),
        (False, (100, 100), (75, 10, 95, 30), "scaled to that size"),
        (False, (200, 400), (300, 20, 380, 60), "fit only the file's own size"),
        (True, (200, 400), (140, 300, 180, 380), None),
        (True, (100, 200), (70, 150, 90, 190), "scaled to that size"),
        (True, (400, 200), (300, 20, 380, 60), "shown without the turn"),
        (True, (400, 200), (140, 300, 180, 380), "fit only the file's own size"),
        (True, (0, 0), (140, 300, 180, 380), "turned by its EXIF tag"),
        (True, (0, 0), (300, 20, 380, 60), "fit only without it"),
    ],
)
def test_a_declared_size_that_is_not_the_pictures(
    show, local, save, tmp_path, has_exif_rotation, size, box, remark
):
    photo(
        tmp_path / "a.jpg",
        (400, 200),
        (300, 20, 380, 60),
        **{"exif": QUARTER_TURN} if has_exif_rotation else {},
    )
    page = show(local.compare(declared(save, size, box), set_of([])), tmp_path)
    remarks = page.locator("article .remark").all_inner_texts()
    assert [remark in text for text in remarks] == [True] * bool(remark)
    assert inside_the_box(page).mean() > 235


def test_boxes_that_fit_no_reading_get_a_warning(show, local, tmp_path):
    photo(tmp_path / "a.jpg", (400, 200))
    page = show(
        local.compare(set_of([("a.jpg", "car", (900, 900, 990, 990))]), set_of([])), tmp_path
    )
    assert "may not be the one that was annotated" in page.inner_text(".remark")


@pytest.mark.parametrize(
    ("name", "file", "folder", "is_found"),
    [
        ("train/0001.jpg", "val/0001.jpg", "", False),
        ("train/0001.jpg", "val/0001.jpg", "val", False),
        ("train/labels/0001", "val/images/0001.jpg", "val/images", False),
        ("monday/0001.jpg", "tuesday/0001.jpg", "", False),
        ("train/0001.jpg", "val/images/0001.jpg", "val", False),
        ("train/a/0001.jpg", "val/a/0001.jpg", "val/a/..", False),
        ("val/0001.jpg", "val/0001.jpg", "val", True),
        ("val/0001.jpg", "Valid/images/0001.jpg", "Valid", True),
        ("val/0001.jpg", "val2017/0001.jpg", "val2017", True),
        ("job/train/0001.jpg", "test/train/0001.jpg", "test", True),
        ("val/labels/0001", "val/images/0001.jpg", "", True),
        ("train/0001.jpg", "copies/0001.jpg", "copies", True),
        ("s3://bucket/batch/0001.jpg", "test/0001.jpg", "test", True),
        ("0001.jpg", "val/0001.jpg", "", True),
    ],
)
def test_a_namesake_in_another_folder_is_not_the_picture(
    show, local, tmp_path, name, file, folder, is_found
):
    photo(tmp_path / "all" / file, (40, 20))
    sets, images = (
        (set_of([(name, "car", (0, 0, 0.5, 0.5))], normalized=True), set_of([])),
        tmp_path / "all" / folder,
    )
    report = local.compare(*sets, images=images)
    assert report.findings[0].reference_box[2] == (20 if is_found else 0.5)
    page = show(report, images)
    assert page.locator("article image").count() == is_found
    assert ("No thumbnail: not found" in page.inner_text("article")) != is_found
    assert (
        show(local.compare(*sets, ignore_folders=True), images).locator("article image").count()
        == 1
    )


def test_a_blank_card_says_why(show, local, tmp_path, monkeypatch):
    photo(tmp_path / "a.jpg", (2000, 1000), exif=QUARTER_TURN)
    Image.fromarray(np.full((4, 8), 4000, np.uint16)).save(tmp_path / "b.png")
    (tmp_path / "c.jpg").write_text("no picture")
    report = local.compare(
        set_of([(name, "car", (0, 0, 0.5, 0.5)) for name in "abcd"], normalized=True), set_of([])
    )
    page = show(report, tmp_path)
    assert page.locator("figcaption").all_inner_texts() == [
        "No thumbnail: unreadable.",
        "No thumbnail: not found.",
    ]
    assert (
        page.locator("figure [data-kind=missing] path").first.get_attribute("d")
        == "M0,0 500,0 500,1000 0,1000Z"
    )
    assert "(unreadable): c. 1 thumbnail left out (not found): d." in page.inner_text("#left-out")
    assert "without --images" in show(report).locator("figcaption").first.inner_text()
    monkeypatch.setattr(thumbnails, "THUMBNAIL_BYTES", 10)
    assert "2 thumbnails left out (past the page's 0 MiB" in show(report, tmp_path).inner_text(
        "#left-out"
    )


def test_a_view_with_no_room_for_its_close_up_says_so(show, local, tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "CLOSE_UP_BYTES", 1)
    photo(tmp_path / "a.jpg", (4000, 3000))
    ours = AnnotationSet.from_arrays(
        ["a"] * 2, ["car"] * 2, [(0, 0, 9, 9), (99, 0, 108, 9)], format="xyxy"
    )
    page = show(local.compare(ours, set_of([])), tmp_path)
    page.click("article a")
    assert "no room" not in page.inner_text("#viewer")
    page.click("#next")
    assert "no room for a sharp view" in page.inner_text("#viewer")


@pytest.mark.parametrize("own", ["val", "tuesday"])
def test_a_folders_own_name_settles_whose_picture_it_holds(show, local, tmp_path, own):
    photo(tmp_path / own / "images/1.jpg", (40, 20))
    ours = set_of([(f"{folder}/1.jpg", "car", (0, 0, 9, 9)) for folder in ("train", own)])
    page = show(local.compare(ours, set_of([])), tmp_path / own)
    assert page.locator("article:has(image) h3").all_inner_texts() == [f"{own}/1.jpg"]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_turn_that_no_file_confirms_gets_a_warning(show, local, tmp_path, suffix):
    photo(tmp_path / f"a.{suffix}", (400, 200), (300, 20, 380, 60), exif=QUARTER_TURN)
    ours = set_of([("a", "car", (0.7, 0.75, 0.9, 0.95))], normalized=True)
    page = show(local.compare(ours, set_of([], normalized=True), images=tmp_path), tmp_path)
    assert "turned by its EXIF tag" in page.inner_text("article .remark")
    assert inside_the_box(page).mean() > 235


@pytest.mark.filterwarnings("error")
def test_small_pictures_leave_the_room_for_close_ups_to_a_huge_one(
    show, local, tmp_path, monkeypatch
):
    monkeypatch.setattr(thumbnails, "CLOSE_UP_BYTES", 30_000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 7_000_000)
    rows = [("huge", "car", (x, 0, x + 24, 24)) for x in range(0, 1000, 100)]
    photo(tmp_path / "huge.jpg", (4000, 3000))
    for name in map(str, range(30)):
        photo(tmp_path / f"{name}.jpg", (64, 48))
        rows.append((name, "car", (0, 0, 9, 9)))
    assert show(local.compare(set_of(rows), set_of([])), tmp_path).locator("li svg").count() == 10

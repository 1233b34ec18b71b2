"""A MOT file changes where a finding says, and in no other byte."""


def test_a_missing_box_continues_its_track_in_the_files_order(mend, save):
    rows = [f"{frame},{id},{50 * id},0,20,20,1,1,1\n" for id in (1, 2) for frame in (1, 2, 3)]
    tracked = "1, 7, 50, 0, 20, 20, 0.5, -1, -1, -1\n3, 7, 50, 0, 20, 20, 0.5, -1, -1, -1\n"
    fixed, _ = mend(save("gt.txt", "".join(rows)), save("tracker.txt", tracked))
    ids = [line.split(", ")[:3] for line in fixed.read_text().splitlines()]
    assert ids == [[frame, *box] for frame in "123" for box in (["7", "50"], ["8", "100"])]

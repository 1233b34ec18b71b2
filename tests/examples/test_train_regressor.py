import re


def test_every_loss_trains_the_regressor(script):
    done = script("examples/train_regressor.py")
    assert done.returncode == 0, done.stderr
    runs = re.findall(r"(\S+) +(\S+) +mean IoU (\S+) -> (\S+)", done.stdout)
    assert len(runs) == 11
    assert [run for run in runs if not float(run[2]) < 0.4 < 0.75 < float(run[3])] == []

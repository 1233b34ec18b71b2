import pytest

import boxscore


@pytest.fixture
def mend(local, tmp_path):
    """Compares two sets, or checks one if the reference is None, and applies every finding."""

    def run(reference, delivery, compared=None, applied=None, **options):
        both = options | (compared or {})
        if reference is None:
            report = local.check(delivery, **both)
        else:
            report = local.compare(reference, delivery, **both)
        report.write_findings(findings := tmp_path / "findings.csv")
        fixed = tmp_path / f"fixed{delivery.suffix}"
        return fixed, boxscore.apply(
            delivery, findings, fixed, all=True, **options, **applied or {}
        )

    return run

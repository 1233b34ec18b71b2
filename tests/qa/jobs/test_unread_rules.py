"""A rule does not pass on something that was never compared."""

from tests.qa.scenes import set_of

BOX = [("a", "car", (0, 0, 50, 50))]


def test_no_wrong_attribute_needs_an_attribute(local):
    red, rule = set_of(BOX, attributes={"colour": ["red"]}), "wrong_attribute=0"
    assert local.compare(red, red, require=rule).verdict.passed
    assert not local.compare(red, set_of(BOX), require=rule).verdict.passed
    assert not local.compare(red, red, attributes="none", require=rule).verdict.passed


def test_a_specs_rule_on_unmatched_boxes_needs_a_box_that_counts(local, save):
    spec = save("spec.toml", 'min_size = 99\nrequire = ["unmatched=0"]')
    one, other = set_of(BOX), set_of([("a", "car", (100, 0, 150, 50))])
    assert local.agree([one, one], spec=spec).verdict().passed
    assert not local.agree([one, other], spec=spec).verdict().passed

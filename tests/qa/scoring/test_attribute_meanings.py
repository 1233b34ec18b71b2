"""Which values of an attribute mean the same."""

import numpy as np
import pytest

from boxscore.core.attributes import meaning_codes, without_blanks
from boxscore.core.columns import Categorical, as_list


def column(values):
    return Categorical(values, np.arange(len(values)))


@pytest.mark.parametrize("alone", [False, True], ids=["in one column", "each in its own"])
def test_values_get_one_number_only_if_they_mean_the_same(alone):
    groups = [
        ["", " ", "__undefined__", "Unspecified", float("nan")],
        [0, False, 0.0, "No", "false", "0", "0.0"],
        [1, True, "YES", "1", 1.0000001, ("yes",)],
        ["dark blue", "Dark\xa0Blue ", "\uff44ark blue"],
        ["café", "CAFE\u0301"],
        [0.3, float(np.float32(0.3)), "0.30", "0.3000001"],
        [7, 7.0, "7"],
        ["007"],
        [2**62 + 1],
        [2**62],
        [10**400],
        [float("inf")],
        [("a", 2), "2.0, A", ("2", "a")],
        [("a", 3)],
    ]
    values = [one for group in groups for one in group]
    # The added no keeps a lone yes from being read as a flag that is written only where it is set.
    lists = [[one, 0] for one in values] if alone else [[*values, 0]]
    codes = np.concatenate([one[:-1] for one in meaning_codes(list(map(column, lists)))])
    by_group = [set(one) for one in np.split(codes, np.cumsum(list(map(len, groups)))[:-1])]
    assert by_group == [{number} for number in range(-1, len(groups) - 1)]


def test_a_fraction_means_what_its_first_six_digits_spell():
    random = np.random.default_rng(0)
    halfway = (10 * random.integers(10**5, 10**6, 3000) + 5) / 10.0 ** random.integers(1, 12, 3000)
    spread = random.normal(size=3000) * 10.0 ** random.integers(-30, 12, 3000)
    numbers = [*halfway.tolist(), *spread.tolist(), 5e-324, 0.9999995, 99999.95]
    spelled = [float(f"{one:.6g}") for one in numbers]
    given, wanted = meaning_codes([column(numbers), column(spelled)])
    assert given.tolist() == wanted.tolist()
    assert len(set(given.tolist())) == len(set(spelled))


def test_blanks_lose_their_value_even_beside_a_flag_that_is_only_set():
    values = ["yes", "__undefined__", "", float("nan")]
    blanked = without_blanks(Categorical(values, np.array([0, 1, 2, 3, -1, 0], np.int8)))
    assert as_list(blanked) == ["yes", None, None, None, None, "yes"]

"""The short form of `python3 -m tests.trust`."""

import pytest

from tests.trust import plans
from tests.trust.trial import Trial


@pytest.mark.parametrize("seed", range(3))
def test_after_random_changes_the_plan_equals_a_fresh_one(tmp_path, seed):
    trial = Trial(tmp_path.resolve(), seed)
    plans.run(trial, 15)
    assert trial.tally["plans compared"] >= 12

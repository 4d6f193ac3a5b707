"""The short form of `python3 -m tests.trust`."""

import pytest

from tests.trust import crashes, damage, outputs, plans
from tests.trust.trial import Trial


@pytest.mark.parametrize("seed", range(2))
def test_after_random_changes_the_plan_equals_a_fresh_one(tmp_path, seed):
    trial = Trial(tmp_path.resolve(), seed)
    plans.run(trial, 15)
    assert trial.tally["plans compared"] >= 12


@pytest.mark.parametrize("seed", [2, 3])
def test_after_random_changes_a_build_equals_a_clean_one(tmp_path, seed):
    trial = Trial(tmp_path.resolve(), seed)
    outputs.run(trial, 12)
    assert trial.tally["files compared"] >= 100


@pytest.mark.parametrize("run", ["kill-at-random", "fill-at-random", "kill-at-times"])
def test_after_a_crash_a_build_equals_a_clean_one(tmp_path, run):
    trial = Trial(tmp_path.resolve(), 4)
    crashes.RUNS[run](trial, 4)
    assert trial.tally["files compared"] >= 40


def test_after_damage_to_each_kind_of_state_a_build_equals_a_clean_one(tmp_path):
    trial = Trial(tmp_path.resolve(), 5)
    damage.run(trial, 12)
    assert trial.tally["damage to state/journal"] and trial.tally["files compared"] >= 100

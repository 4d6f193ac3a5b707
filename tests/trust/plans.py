"""After any change, the plan in use has the bytes of one that is made from nothing."""

from tests.trust import changes


def _analyse(trial):
    code, text = trial.run("--nobuild")
    files = [path for path in trial.base.glob("state/plans/*") if path.suffix != ".seal"]
    return code, text, {path.name: path.read_bytes() for path in files}


def plan_equals_fresh(trial):
    code, text, plans = _analyse(trial)
    with trial.from_nothing():
        fresh_code, fresh_text, fresh_plans = _analyse(trial)
    both = f"{text}\nFrom nothing:\n{fresh_text}"
    trial.check(code == fresh_code, f"exit {code}, but {fresh_code} from nothing\n{both}")
    trial.check(fresh_plans or code != 0, "no plan was found in the output base")
    for name, plan in fresh_plans.items():
        trial.check(plans.get(name) == plan, f"{name} is not the fresh plan\n{both}")
    trial.tally["plans compared"] += len(fresh_plans)
    trial.tally["plans reused"] += "(0 packages loaded" in text


def run(trial, steps):
    plan_equals_fresh(trial)
    for _ in range(steps):
        trial.change(changes.OF_ANALYSIS)
        plan_equals_fresh(trial)

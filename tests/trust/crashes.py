"""After a build that is killed, fails to write or sees its sources change, the next is right."""

import itertools
import re
import signal
import subprocess
import time
from pathlib import Path

from tests.trust import changes, outputs

KILLED = 128 + signal.SIGKILL
ENVIRONMENT = 36
CHANGES_PER_STEP = 3  # after one, a build often has few writes to be caught at


def saboteur(folder):
    program = folder / "saboteur"
    if not program.exists():
        source = Path(__file__).with_name("saboteur.c")
        subprocess.run(["cc", "-pthread", "-o", program, source], check=True)
    return program


def _sabotage(trial, verb, call):
    """Returns the exit code and the number of calls that changed files."""
    command = [saboteur(trial.top), verb, str(call), *trial.command()]
    code, text = trial.finish(trial.start(command))
    trial.history.append(f"{verb} at call {call}, exit {code}: {text[-600:]}")
    trial.check(code in (0, 1, 2, 3, 4, KILLED if verb == "kill" else ENVIRONMENT), text)
    return code, int(re.search(r"^saboteur: (\d+) calls$", text, re.MULTILINE)[1])


def _some_changes(trial):
    """Now and then the output base is gone too, so that a first build is caught as well."""
    if trial.rng.random() < 0.15:
        trial.remove_state()
    for _ in range(CHANGES_PER_STEP):
        trial.change(changes.ALL)


def _next_build_is_right(trial):
    """Half the time another change comes first, which may undo what the last build began."""
    if trial.rng.random() < 0.5:
        trial.change(changes.ALL)
    outputs.build_equals_clean(trial)


def _at_random_calls(verb):
    def run(trial, steps):
        most = _sabotage(trial, verb, 0)[1]
        done = 0
        while done < steps:
            _some_changes(trial)
            call = 1 + int((most if not trial.base.exists() else most / 4) * trial.rng.random())
            with outputs.SourcesUntouched(trial):
                was_caught = _sabotage(trial, verb, call)[1] >= call
            if was_caught:
                done += 1
                trial.tally[f"{verb} at a random call"] += 1
                _next_build_is_right(trial)

    return run


def _at_every_call(verb):
    """Catches a first build at each of its calls, and then one after a change to most of it. The
    sources go back and forth, since a copy of the output base would have other stat data."""

    def run(trial, stride):
        project = trial.project
        project.knobs |= {"command": "test", "patterns": "//..."}
        states = [
            {"word": word, "made": word, "compiler": word, "count": count, "vendor": vendor}
            for word, count, vendor in [("red", 1, "vendor1"), ("tea", 2, "vendor2")]
        ]

        def enter(state):
            project.knobs |= states[state]
            project.save()

        clean = []
        for state in 0, 1:
            enter(state)
            clean.append(outputs.build_clean(trial))
        for is_first_build in True, False:
            for call in itertools.count(1 + trial.rng.randrange(stride), stride):
                if is_first_build:
                    trial.remove_state()
                else:
                    enter(0)
                    trial.run()
                enter(1)
                with outputs.SourcesUntouched(trial):
                    if _sabotage(trial, verb, call)[1] < call:
                        break
                trial.tally[f"{verb} at every call"] += 1
                state = 1 if is_first_build else trial.rng.randrange(2)
                enter(state)
                outputs.check_equal(trial, outputs.build(trial), clean[state])

    return run


def kill_at_random_moments(trial, steps):
    """The next build starts at once, while the commands of the last may still be dying."""
    started = time.monotonic()
    outputs.build(trial)
    longest = time.monotonic() - started
    done = 0
    while done < steps:
        _some_changes(trial)
        how = trial.rng.choice([signal.SIGKILL] * 4 + [signal.SIGINT, signal.SIGTERM])
        share = trial.rng.random() / (2 if trial.base.exists() else 1)
        with outputs.SourcesUntouched(trial), trial.start(trial.command()) as process:
            time.sleep(longest * share)
            process.send_signal(how)
            process.wait()
        trial.history.append(f"{how.name} at {share:.2f}, exit {process.returncode}")
        trial.check(process.returncode in (0, 1, 2, 3, 4, 8, -how), "it crashed")
        if process.returncode in (8, -how):
            done += 1
            trial.tally[f"{how.name} at a random moment"] += 1
            _next_build_is_right(trial)
        else:
            longest *= 0.9


def change_at_random_moments(trial, steps):
    """The build that is caught may give any result, but must not record a mixture."""
    started = time.monotonic()
    outputs.build(trial)
    longest = time.monotonic() - started
    for _ in range(steps):
        _some_changes(trial)
        process = trial.start(trial.command())
        time.sleep(longest * trial.rng.random() / 2)
        for _ in range(CHANGES_PER_STEP):
            trial.change(changes.ALL)
        trial.tally["changes during a build"] += process.poll() is None
        code, text = trial.finish(process)
        trial.history.append(f"those were during a build, exit {code}: {text[-600:]}")
        trial.check(code in (0, 1, 2, 3, 4, ENVIRONMENT), text)
        outputs.build_equals_clean(trial)


RUNS = {
    "change-at-times": change_at_random_moments,
    "kill-at-times": kill_at_random_moments,
    **{f"{verb}-at-random": _at_random_calls(verb) for verb in ("kill", "fill", "fail")},
    **{f"{verb}-at-each": _at_every_call(verb) for verb in ("kill", "fill", "fail")},
}

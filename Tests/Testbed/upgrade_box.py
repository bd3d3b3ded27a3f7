"""usage: upgrade_box.py BOX FOLDER TOOL...

Sets a box up by the last release's guides, upgrades it, and takes the steps of CHANGELOG.md that upgrade_steps.py has for it.
FOLDER has the packages in old and new, and the last release's docs/guides and Tests/Testbed/guide_actions.py.
"""
import pathlib
import re
import runpy
import sys
import traceback

import guides
from machine import shell
from upgrade_steps import BOXES, STEPS, UNTRIED


def check_coverage():
    """Each step in bold must be tried, or be named as one that is not."""
    section = pathlib.Path("CHANGELOG.md").read_text().split("\n## ")[1]
    entries, quotes = re.findall(r"^- (.*)", section, flags=re.M), [quote for _, quote, _ in STEPS if quote] + UNTRIED
    untried = [entry for entry in entries if entry.startswith("**") and not any(quote in entry for quote in quotes)]
    assert not untried, f"no test takes these steps: {untried}"
    stale = [quote for quote in quotes if not any(quote in entry for entry in entries)]
    assert not stale, f"the changelog lacks these steps: {stale}"


def passes(title, action):
    try:
        action()
    except Exception:
        print(f"FAILED: {title}\n{traceback.format_exc()}")
        return False
    print("ok:", title)
    return True


def main(box, folder, *tools):
    check_coverage()
    guides.prepare(f"{folder}/old/*.deb", tools)
    actions, followed = runpy.run_path(f"{folder}/Tests/Testbed/guide_actions.py")["GUIDES"], {}
    for name in BOXES[box]:
        followed[name] = actions[name]()
        for command, _ in guides.steps(pathlib.Path(f"{folder}/docs/guides/{name}.md").read_text()):
            assert guides.run(command, followed[name]) == 0, (command, guides.OUTPUT.read_text())
            followed[name].afterwards(command)
        print("ok: the old guide", name)

    trials = {quote or step.__name__: step(followed) for place, quote, step in STEPS if place == box}
    begun = {quote: trial for quote, trial in trials.items() if passes("before: " + quote, trial.__next__)}
    installed = [name for name in ["keybus", "keybus-web", "keybus-filter"] if pathlib.Path("/usr/share/doc", name).exists()]
    shell("apt-get install -y " + " ".join(f"./{folder}/new/{name}_*.deb" for name in installed) + " 2>&1")
    ended = [quote for quote, trial in begun.items() if passes("after: " + quote, lambda trial=trial: next(trial, None))]
    if len(ended) < len(trials):
        sys.exit(f"{len(trials) - len(ended)} of {len(trials)} steps failed on the box {box}.")
    print(f"All {len(trials)} steps work on the box {box}.")


main(*sys.argv[1:])

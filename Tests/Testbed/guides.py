"""usage: guides.py NAME TOOL...

Runs the commands of docs/guides/NAME.md as they are written, as a new user with sudo, and checks what each prints.
In a guide's output, … stands for any text, and lines that the guide leaves out may come between those that it shows.
What the reader does by hand is in guide_actions.py. The TOOLs are put on the path.
"""
import pathlib
import re
import subprocess
import sys

import guide_actions
from machine import PATIENCE, shell, shorten_package_database

USER = guide_actions.USER
OUTPUT = pathlib.Path("/tmp/command.out")


def steps(page):
    """Each command, with the lines that it must print."""
    for block in re.findall(r"^```console\n(.*?)^```", page, flags=re.S | re.M):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, output = re.match(r"((?:.*\\\n)*.*)\n((?:.*\n)*)", step).groups()
            yield command, [line for line in output.splitlines() if line.strip() not in ["", "…"]]


def lacking(expected, printed):
    """The first of the expected lines that was not printed in its turn. The width of a gap doesn't count."""
    rest = " ".join(printed.split())
    for line in expected:
        match = re.search(".*?".join(map(re.escape, " ".join(line.split()).split("…"))), rest)
        if not match:
            return line
        rest = rest[match.end():]
    return None


def run(command, guide):
    """Each command gets the groups that a new login would give."""
    with OUTPUT.open("w") as output:
        process = subprocess.Popen(
            guide_actions.as_user("bash", "-o", "pipefail", "-c", command), cwd=f"/home/{USER}", stdout=output, stderr=output)
    guide.meanwhile(command, OUTPUT.read_text)
    return process.wait(5 * PATIENCE)


def prepare(packages, tools):
    shorten_package_database()
    shell(f"""
        useradd -m {USER}; echo '{USER} ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/{USER}
        cp {packages} /home/{USER}; cp {" ".join(tools)} /usr/local/bin; busybox ip link set lo up""")


def main(name, *tools):
    prepare(".build/guest/*keybus*_1_*.deb", tools)
    guide, failures = guide_actions.GUIDES[name](), 0
    for command, expected in steps(pathlib.Path(f"docs/guides/{name}.md").read_text()):
        print("$", command)
        status = run(command, guide)
        print(OUTPUT.read_text(), end="")
        line = lacking(expected, OUTPUT.read_text())
        if status != 0 or line:
            print(f"FAILED: status {status}" + (f", and it didn't print: {line}" if line else ""))
            failures += 1
        guide.afterwards(command)
    guide.check()
    if failures:
        sys.exit(f"{failures} commands of the guide {name} failed.")
    print(f"The guide {name} works as it is written.")


if __name__ == "__main__":
    main(*sys.argv[1:])

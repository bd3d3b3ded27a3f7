"""A reader of lines that gives the Python package no option. It prints `line TEXT`, and the package's warnings."""
import logging
import os
import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[2] / "python"))
import keybus

logging.basicConfig(format="keybus: %(message)s")
for line in keybus.lines():
    os.write(1, f"line {line.text}\n".encode())

#!/usr/bin/env python3
"""Prints each scan. It stands for an application in a container, and needs nothing special there."""
import keybus

for line in keybus.lines():
    print("Scanned", line.text, flush=True)

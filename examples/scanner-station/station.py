#!/usr/bin/env python3
"""usage: station.py DATABASE

A scanner station. It stores each scan once, also across a crash, and F1 asks for the quantity of the last one.
"""
import sqlite3
import sys

import keybus


def last_cursor(database: sqlite3.Connection) -> str | None:
    row = database.execute("SELECT cursor FROM scans ORDER BY id DESC LIMIT 1").fetchone()
    return str(row[0]) if row else None


def store(database: sqlite3.Connection, line: keybus.Line) -> None:
    # One row holds the scan and its cursor, so no crash can leave one without the other.
    with database:
        database.execute("INSERT INTO scans (code, quantity, cursor) VALUES (?, 1, ?)", (line.text, line.cursor))
    # A code may have control characters, which must not act on the console.
    print(f"Stored {line.text!r}")


def ask_for_quantity(database: sqlite3.Connection) -> None:
    try:
        text = keybus.prompt("How many?", digits=True, max=4, on_change=draw).text
    except keybus.KeybusError as error:
        print(error.message)
        return
    if not text:
        print("The quantity is unchanged.")
        return
    with database:
        database.execute("UPDATE scans SET quantity = ? WHERE id = (SELECT max(id) FROM scans)", (int(text),))
    print(f"The quantity is {int(text)}.")


def draw(alert: keybus.Alert) -> None:
    print(alert.title, "Type it again." if alert.retry else alert.text or "")


def main(path: str) -> None:
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE IF NOT EXISTS scans (id INTEGER PRIMARY KEY, code TEXT, quantity INTEGER, cursor TEXT)")
    with keybus.inputs(["f1"], after=last_cursor(database)) as inputs:
        print("Scan an item. F1 changes its quantity.")
        for item in inputs:
            match item:
                case keybus.Line():
                    store(database, item)
                case keybus.Dropped():
                    print(f"A scan was not stored, because {item.reason}.")
                case keybus.Fired() if last_cursor(database):
                    ask_for_quantity(database)


if __name__ == "__main__":
    main(sys.argv[1])

"""Prints how often a text stands in a process's writable memory."""
import sys

count = 0
with open(f"/proc/{sys.argv[1]}/maps") as maps, open(f"/proc/{sys.argv[1]}/mem", "rb") as memory:
    for line in maps:
        span, mode = line.split()[:2]
        start, end = (int(bound, 16) for bound in span.split("-"))
        if mode.startswith("rw"):
            memory.seek(start)
            count += memory.read(end - start).count(sys.argv[2].encode())
print(count)

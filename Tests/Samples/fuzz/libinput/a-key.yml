version: 1
devices:
- node: /dev/input/event3
  evdev:
    name: "k"
    id: [3, 1, 1, 1]
    codes:
      1: [30]
  events:
  - evdev:
    - [0, 0, 1, 30, 1]
    - [0, 0, 0, 0, 0]

#include <libevdev/libevdev.h>
#include <libevdev/libevdev-uinput.h>
#include <linux/uinput.h>

// These fields are macros, because a 32-bit machine with 64-bit time lays them out differently.
static inline long long input_event_seconds(const struct input_event *event) { return event->input_event_sec; }
static inline long long input_event_microseconds(const struct input_event *event) { return event->input_event_usec; }

// Swift imports no function-like macros.
static const unsigned long ioctl_get_keys = EVIOCGKEY(KEY_CNT / 8);
static const unsigned long ioctl_set_mask = EVIOCSMASK;
static const unsigned long ioctl_grab = EVIOCGRAB;
static const unsigned long ioctl_get_switches = EVIOCGSW(8);
static const unsigned long ioctl_set_phys = UI_SET_PHYS;
static const unsigned long ioctl_get_leds = EVIOCGLED(8);

// Measures key-to-subscriber delay, CPU, memory and idle wake-ups of several programs in one run.
// Each gets its own uinput keyboard, and presses go to them in turn so that all share the same noise.
//
//   keylat PRESSES [NAME COMMAND HELLO]...
//
// COMMAND runs in a shell with $DEV (its keyboard) and $SOCK (a free socket path) set.
// HELLO is "-" to read the command's standard output; otherwise it is sent, with a closing NUL,
// to $SOCK ("" sends nothing). HELLO "=" reads the virtual keyboard that the command makes, as a desktop would.
// A NAME that ends in *N connects N times, and the delay is the last subscriber's.
// Each keyboard also has a mouse's axes, to count the wake-ups that motion causes.
// The first row is always the floor: a relay that only reads and writes. `keylat --forward NODE` is the
// floor for "=": it grabs a keyboard, and writes what it reads to a virtual one.
// With $KEYLAT_PIPES set to an empty folder, the keyboards are named pipes in it: see pipe-keyboard.c.
// $KEYLAT_REST is a pause before each press, in milliseconds.
#define _GNU_SOURCE
#include <fcntl.h>
#include <glob.h>
#include <linux/uinput.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

struct entrant {
    const char *name;
    int keyboard, output, missed, earlier[512], earlier_count;
    pid_t pid;
    double released, *delays, cpu, wakeups, motion_wakeups;
};

static void die(const char *what) { perror(what); exit(2); }

static double microseconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static int make_pipe(const char *folder, int number, char node[64]) {
    char path[4096];
    snprintf(node, 64, "/dev/input/event%d", number);
    snprintf(path, sizeof path, "%s/event%d", folder, number);
    if (mkfifo(path, 0600)) die(path);
    return open(path, O_RDWR | O_CLOEXEC);
}

static int make_keyboard(char node[64]) {
    static unsigned short product;
    if (getenv("KEYLAT_PIPES")) return make_pipe(getenv("KEYLAT_PIPES"), product++, node);
    int fd = open("/dev/uinput", O_RDWR | O_CLOEXEC);
    if (fd < 0) die("/dev/uinput");
    struct uinput_setup setup = {.id = {BUS_USB, 0x1209, ++product, 1}, .name = "keylat keyboard"};
    ioctl(fd, UI_SET_EVBIT, EV_KEY);
    for (int key = KEY_ESC; key <= KEY_COMPOSE; key++) ioctl(fd, UI_SET_KEYBIT, key);
    ioctl(fd, UI_SET_EVBIT, EV_REL);
    ioctl(fd, UI_SET_RELBIT, REL_X);
    ioctl(fd, UI_SET_RELBIT, REL_Y);
    ioctl(fd, UI_SET_KEYBIT, BTN_LEFT);
    if (ioctl(fd, UI_DEV_SETUP, &setup) || ioctl(fd, UI_DEV_CREATE)) die("uinput setup");
    char sysname[32], pattern[96];
    glob_t found;
    ioctl(fd, UI_GET_SYSNAME(sizeof sysname), sysname);
    snprintf(pattern, sizeof pattern, "/sys/class/input/%s/event*", sysname);
    if (glob(pattern, 0, NULL, &found)) die(pattern);
    snprintf(node, 64, "/dev/input%s", strrchr(found.gl_pathv[0], '/'));
    return fd;
}

static void relay(const char *node, int output, int grabs) {
    struct input_event events[64];
    struct pollfd device = {open(node, O_RDONLY | O_NONBLOCK), POLLIN, 0};
    if (grabs && ioctl(device.fd, EVIOCGRAB, 1)) die("grab");
    while (poll(&device, 1, -1) > 0) {
        ssize_t size = read(device.fd, events, sizeof events);
        if (size <= 0 || write(output, events, size) < 0) break;
    }
    exit(0);
}

static int dial(const char *path, const char *hello) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (int tries = 0; connect(fd, (void *)&address, sizeof address); usleep(100000))
        if (++tries > 150) die(path);
    if (*hello && write(fd, hello, strlen(hello) + 1) < 0) die("hello");
    return fd;
}

// The first node after this one, which is the newest.
static int open_next_node(const char *node) {
    char path[64];
    int fd;
    snprintf(path, sizeof path, "/dev/input/event%d", atoi(node + strlen("/dev/input/event")) + 1);
    for (int tries = 0; (fd = open(path, O_RDONLY | O_CLOEXEC)) < 0; usleep(100000))
        if (++tries > 150) die(path);
    sleep(1);
    return fd;
}

static void start(struct entrant *e, const char *command, const char *hello) {
    char node[64], path[64], line[1024];
    int pair[2];
    e->keyboard = make_keyboard(node);
    usleep(500000);
    snprintf(path, sizeof path, "/tmp/keylat-%d-%d", getpid(), e->keyboard);
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
    if (!(e->pid = fork())) {
        dup2(pair[1], 1);
        setpgid(0, 0);
        if (!command) relay(node, 1, 0);
        setenv("DEV", node, 1);
        setenv("SOCK", path, 1);
        snprintf(line, sizeof line, "exec %s", command);
        execl("/bin/sh", "sh", "-c", line, NULL);
        die("sh");
    }
    close(pair[1]);
    const char *times = strchr(e->name, '*');
    while (times && e->earlier_count < atoi(times + 1) - 1 && e->earlier_count < 511)
        e->earlier[e->earlier_count++] = dial(path, hello);
    e->output = !strcmp(hello, "=") ? open_next_node(node) : strcmp(hello, "-") ? dial(path, hello) : pair[0];
}

static void drain(int fd, int quiet_ms) {
    char bytes[65536];
    while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, quiet_ms) > 0 && read(fd, bytes, sizeof bytes) > 0) {}
}

static void send_key(struct entrant *e, int value) {
    struct input_event frame[] = {{.type = EV_KEY, .code = KEY_A, .value = value}, {.type = EV_SYN}};
    if (write(e->keyboard, frame, sizeof frame) < 0) die("inject");
}

static double press(struct entrant *e) {
    char bytes[65536];
    drain(e->output, getenv("KEYLAT_REST") ? atoi(getenv("KEYLAT_REST")) : 0);
    // A chord takes a press within 15 ms of its release for a bounce.
    while (microseconds() < e->released + 20000) usleep(1000);
    double begin = microseconds();
    send_key(e, 1);
    if (poll(&(struct pollfd){e->output, POLLIN, 0}, 1, 200 + 2 * e->earlier_count) <= 0 || read(e->output, bytes, sizeof bytes) <= 0)
        e->missed++;
    double delay = microseconds() - begin;
    drain(e->output, 1);
    send_key(e, 0);
    e->released = microseconds();
    if (e->earlier_count) poll(&(struct pollfd){e->output, POLLIN, 0}, 1, 1000);
    drain(e->output, 2);
    for (int i = 0; i < e->earlier_count; i++) drain(e->earlier[i], 0);
    return delay;
}

// Sums one figure of a /proc file over all of a process's threads.
static double figure(pid_t pid, const char *file, const char *format) {
    char text[256];
    double sum = 0, value;
    glob_t found;
    snprintf(text, sizeof text, "/proc/%d/%s", pid, file);
    if (glob(text, 0, NULL, &found)) return -1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *stream = fopen(found.gl_pathv[i], "r");
        while (stream && fgets(text, sizeof text, stream))
            if (sscanf(text, format, &value) == 1) sum += value;
        if (stream) fclose(stream);
    }
    return sum;
}

static double cpu(pid_t pid) { return figure(pid, "task/*/schedstat", "%lf") / 1e3; }
static double wakeups(pid_t pid) { return figure(pid, "task/*/status", "voluntary_ctxt_switches: %lf"); }
static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

int main(int argc, char **argv) {
    char unused[64];
    if (argc == 3 && !strcmp(argv[1], "--forward")) relay(argv[2], make_keyboard(unused), 1);
    if (argc < 2 || (argc - 2) % 3 || atoi(argv[1]) < 1) return fputs("usage: keylat PRESSES [NAME COMMAND HELLO]...\n", stderr), 2;
    int presses = atoi(argv[1]), count = 1 + (argc - 2) / 3;
    struct entrant *all = calloc(count, sizeof *all), *end = all + count, *e;
    for (int i = 0; i < count; i++) {
        char **spec = argv + 3 * i - 1;
        all[i].name = i ? spec[0] : "floor";
        all[i].delays = calloc(presses, sizeof(double));
        start(&all[i], i ? spec[1] : NULL, i ? spec[2] : "-");
    }
    sleep(3);
    for (e = all; e < end; e++) {
        for (int i = 0; i < 20; i++) press(e);
        e->missed = 0;
        e->cpu = -cpu(e->pid);
    }
    for (int i = 0; i < presses; i++)
        for (int j = 0; j < count; j++) e = &all[(i + j) % count], e->delays[i] = press(e);
    for (e = all; e < end; e++) e->cpu += cpu(e->pid), e->wakeups = -wakeups(e->pid);
    sleep(3);
    for (e = all; e < end; e++) {
        e->motion_wakeups = -wakeups(e->pid);
        e->wakeups -= e->motion_wakeups;
    }
    for (int i = 0; i < 100; i++)
        for (e = all; e < end; e++) {
            struct input_event frame[] = {{.type = EV_REL, .code = REL_X, .value = 1}, {.type = EV_SYN}};
            if (write(e->keyboard, frame, sizeof frame) < 0) die("inject");
            drain(e->output, 2);
        }
    int missed = 0;
    printf("%-14s %9s %9s %7s %12s %8s %8s %7s %10s %6s\n", "name", "p50_us", "p99_us", "x_floor", "cpu_us/press", "rss_kB", "anon_kB", "idle_3s",
           "motion_100", "missed");
    for (e = all; e < end; e++) {
        qsort(e->delays, presses, sizeof(double), ascending);
        double median = e->delays[presses / 2];
        printf("%-14s %9.2f %9.2f %7.3f %12.1f %8.0f %8.0f %7.0f %10.0f %6d\n", e->name, median, e->delays[presses * 99 / 100],
               median / all->delays[presses / 2], e->cpu / presses, figure(e->pid, "smaps_rollup", "Rss: %lf"),
               figure(e->pid, "smaps_rollup", "Anonymous: %lf"), e->wakeups, e->motion_wakeups + wakeups(e->pid), e->missed);
        missed += e->missed;
        kill(-e->pid, SIGTERM);
    }
    return missed > 0;
}

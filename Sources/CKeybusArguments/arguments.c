#include "arguments.h"

static int count;
static char **arguments;

// glibc calls a constructor with the arguments of main.
__attribute__((constructor)) static void keep(int argc, char **argv) {
    count = argc;
    arguments = argv;
}

const char *keybus_argument(long index) { return index >= 0 && index < count ? arguments[index] : 0; }

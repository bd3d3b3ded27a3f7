// Preloaded, this keeps the longest turn of the event loop in the file $LONGEST_TURN, in nanoseconds. It counts the
// processor time from one epoll_wait to the next, which a busy machine doesn't stretch as it does the clock's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>

static uint64_t *longest, began;
static __typeof__(&epoll_wait) real_wait;

__attribute__((constructor)) static void start(void) {
    longest = mmap(NULL, sizeof *longest, PROT_READ | PROT_WRITE, MAP_SHARED, open(getenv("LONGEST_TURN"), O_RDWR), 0);
    real_wait = (__typeof__(&epoll_wait))dlsym(RTLD_NEXT, "epoll_wait");
}

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

int epoll_wait(int epoll, struct epoll_event *events, int room, int timeout) {
    const uint64_t took = began ? now() - began : 0;
    if (took > *longest) *longest = took;
    const int count = real_wait(epoll, events, room, timeout);
    began = now();
    return count;
}

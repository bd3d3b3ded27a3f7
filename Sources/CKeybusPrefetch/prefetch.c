#include "prefetch.h"

#include <stdint.h>
#include <unistd.h>

enum { line_size = 64, lines_in_step = 16 };

// One line of the page table maps so many bytes. The objects that a key passes are made at the start, and so lie low in the heap.
enum { bytes_of_table_line = 8 * 4096, early_heap_size = 24 * bytes_of_table_line };
static const char *heap;

__attribute__((constructor)) static void find_heap(void) { heap = sbrk(0); }

static inline __attribute__((always_inline)) void prefetch(void (*first)(void), void (*last)(void)) {
    for (uintptr_t step = (uintptr_t)first; step < (uintptr_t)last; step += lines_in_step * line_size) {
#pragma clang loop unroll(full)
        for (int line = 0; line < lines_in_step; line++) __builtin_prefetch((const char *)step + line * line_size, 0, 2);
    }
}

__attribute__((noinline)) void keybus_prefetch_key_path(void) {
    prefetch(keybus_prefetch_key_path, keybus_end_of_key_path);
#pragma clang loop unroll(full)
    for (int offset = 0; offset < early_heap_size; offset += bytes_of_table_line) __builtin_prefetch(heap + offset, 0, 2);
}

__attribute__((noinline)) void keybus_end_of_key_path(void) {}

__attribute__((noinline)) void keybus_prefetch_chord_path(void) { prefetch(keybus_prefetch_chord_path, keybus_end_of_chord_path); }
__attribute__((noinline)) void keybus_end_of_chord_path(void) {}

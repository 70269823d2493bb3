/* Counts the heap that a process holds, whichever library asks for it.
 *
 * It is preloaded into the memory pass alone, so that timed code keeps the plain allocator. */

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#if defined(__GLIBC__) || defined(__APPLE__)

#ifdef __APPLE__
#include <malloc/malloc.h>
#define COUNTED(name) counted_##name
/* dyld leaves this library's own calls alone. */
#define REAL(name) name
#define size_of malloc_size
#else
#include <malloc.h>
#define COUNTED(name) name
#define REAL(name) __libc_##name
#define size_of malloc_usable_size
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
#endif

/* Both count from the last reset, so `held` is negative once older blocks are freed. */
static atomic_long held, peak;

void pqlab_heap_reset(void) { held = peak = 0; }

size_t pqlab_heap_peak(void) { return (size_t)peak; }

static long bytes_in(void *block) { return block ? (long)size_of(block) : 0; }

static void *taken(void *block) {
    long now = (held += bytes_in(block));
    if (now > peak) peak = now;
    return block;
}

void *COUNTED(malloc)(size_t size) { return taken(REAL(malloc)(size)); }

void *COUNTED(calloc)(size_t count, size_t size) { return taken(REAL(calloc)(count, size)); }

void COUNTED(free)(void *block) {
    held -= bytes_in(block);
    REAL(free)(block);
}

void *COUNTED(realloc)(void *block, size_t size) {
    long before = bytes_in(block);
    void *moved = REAL(realloc)(block, size);
    if (moved || size == 0) held -= before;
    return taken(moved);
}

#ifdef __APPLE__

void *counted_aligned_alloc(size_t alignment, size_t size) {
    return taken(aligned_alloc(alignment, size));
}

int counted_posix_memalign(void **block, size_t alignment, size_t size) {
    int error = posix_memalign(block, alignment, size);
    if (!error) taken(*block);
    return error;
}

#define PAIR(name) {(const void *)counted_##name, (const void *)name}
__attribute__((used, section("__DATA,__interpose"))) static struct {
    const void *replacement, *original;
} interposed[] = {
    PAIR(malloc), PAIR(calloc), PAIR(free), PAIR(realloc), PAIR(aligned_alloc), PAIR(posix_memalign),
};

#else

void *memalign(size_t alignment, size_t size) { return taken(__libc_memalign(alignment, size)); }

void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
    void *found = memalign(alignment, size);
    if (!found) return ENOMEM;
    *block = found;
    return 0;
}

#endif
#endif

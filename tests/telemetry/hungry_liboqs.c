/* A liboqs whose decapsulation takes a known amount more of the stack and of the heap. */
#include <dlfcn.h>
#include <stdlib.h>

/* The engine names a library by the file that holds this function. */
void *OQS_KEM_new(const char *name) {
    void *(*real)(const char *) = dlsym(dlopen(REAL, RTLD_NOW), "OQS_KEM_new");
    return real(name);
}

int OQS_KEM_decaps(void *kem, void *secret, const void *ciphertext, const void *key) {
    static int (*real)(void *, void *, const void *, const void *);
    if (!real) real = dlsym(dlopen(REAL, RTLD_NOW), "OQS_KEM_decaps");

    volatile char frame[200000];
    frame[0] = 0;
    free(malloc(60000)); /* Gone before the peak, so it is no part of it. */
    void *aligned = NULL, *grown = realloc(calloc(1, 1000), 50000);
    if (posix_memalign(&aligned, 64, 30000)) return -1;
    int code = real(kem, secret, ciphertext, key);
    free(aligned);
    free(grown);
    return code + frame[0];
}

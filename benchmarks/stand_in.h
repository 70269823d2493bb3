/* The start of a library that replaces some of liboqs's functions and links to it for the rest. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <oqs/oqs.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* The engine takes the file that holds this function to be the library. */
OQS_KEM *OQS_KEM_new(const char *name) { return REAL(OQS_KEM_new)(name); }

/* liboqs's encapsulation, followed by a spin of PERCENT of the time that it took. */
#include "stand_in.h"
#include <time.h>

static int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

OQS_STATUS OQS_KEM_encaps(const OQS_KEM *kem, uint8_t *ciphertext, uint8_t *secret,
                          const uint8_t *public_key) {
    static __typeof__(&OQS_KEM_encaps) real;
    if (!real) real = REAL(OQS_KEM_encaps);
    int64_t start = now_ns();
    OQS_STATUS status = real(kem, ciphertext, secret, public_key);
    int64_t end = now_ns();
    int64_t deadline = end + (end - start) * PERCENT / 100;
    while (now_ns() < deadline) {}
    return status;
}

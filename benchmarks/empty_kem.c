/* A KEM that does only what the engine's checks need, so that its time is the harness's own. */
#include "stand_in.h"
#include <string.h>

static uint64_t counter;

OQS_STATUS OQS_KEM_keypair(const OQS_KEM *kem, uint8_t *public_key, uint8_t *secret_key) {
    counter++;
    memcpy(public_key, &counter, sizeof counter);
    return OQS_SUCCESS;
}

/* The secret is both ends of the ciphertext, where the engine alters it. */
OQS_STATUS OQS_KEM_decaps(const OQS_KEM *kem, uint8_t *secret, const uint8_t *ciphertext,
                          const uint8_t *secret_key) {
    memcpy(secret, ciphertext, 16);
    memcpy(secret + 16, ciphertext + kem->length_ciphertext - 16, 16);
    return OQS_SUCCESS;
}

OQS_STATUS OQS_KEM_encaps(const OQS_KEM *kem, uint8_t *ciphertext, uint8_t *secret,
                          const uint8_t *public_key) {
    counter++;
    memcpy(ciphertext, &counter, sizeof counter);
    return OQS_KEM_decaps(kem, secret, ciphertext, NULL);
}

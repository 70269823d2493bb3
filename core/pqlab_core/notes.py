"""What pqlab itself says beside a row's figures.

An anonymous copy keeps these sentences and withholds any other, so a new note belongs here. A
placeholder is `{algorithm}`, `{software}` or `{number}`.
"""

from enum import StrEnum


class Note(StrEnum):
    CLASSICAL_HALF = "The classical half ran on {software}."
    SCALAR_HQC = "The hqc-kem crate has no AVX2 or NEON code, so a vectorised HQC would be faster."
    INTEROPERATES = "It interoperates with {algorithm} in {software}."
    UNCHECKED = (
        "It has the sizes of {algorithm}, but no library on the machine could check that its "
        "outputs are those of that algorithm."
    )

    MUTUAL = (
        "With mutual TLS, contenders are compared by the time to first byte, since that includes "
        "sending and verifying the client's chain."
    )
    MERKLE_TREE = (
        "The Merkle Tree Certificate is a model of a draft, whose encoding still changes: one leaf "
        "with a {number}-byte proof, for a client that is up to date."
    )
    PRIVATE_CODE_POINT = "{algorithm} ran under a private code point, which only pqlab understands."
    EXPIRED_DRAFT = "SLH-DSA is a standard, but its use in TLS follows a draft that has expired."
    FORCED_RETRY = (
        "To force the retry, OpenSSL first sends an X448 key share. The time includes making it."
    )
    SHARED_CORES = "Clients and server share one machine's cores, so a server alone would do more."
    SSH_PROGRAMS = (
        "Each connection runs its own ssh and sshd, so the CPU times and the connection rate "
        "include starting them. The handshake time does not."
    )

    UNPINNED = "This system does not pin threads, so its scheduler chose which cores were loaded."
    FITTED_RULES = "No rule table was given, so auto follows one fitted on these degrees and loads."

    MASSIF = (
        "Valgrind's Massif measured the whole test program at its peak, with its keys and buffers, "
        "so these figures are larger than the operation's own."
    )
    ECDH_AS_ENCAPS = "A new key and one derivation, which is the encapsulation of a key exchange."
    DERIVE_AS_DECAPS = (
        "One derivation of a shared secret, which is the decapsulation of a key exchange."
    )
    RSA_AS_KEM = "RSA encryption and decryption stand for encapsulation and decapsulation."

    OUTSIDE_RAPL = "Everything outside the CPU package: memory, storage, network, fans and supply."
    OUTSIDE_PMIC = "5 V loads (a USB modem, HATs, NVMe, the fan) and the regulators' own losses."
    OUTSIDE_POWERMETRICS = "Everything but the CPU cores. It is Apple's model, and no meter."
    OUTSIDE_METER = "Whatever is not powered through the meter."
    OUTSIDE_SHUNT = "Whatever is not powered through its shunt."
    OUTSIDE_KNOWN_SHUNT = OUTSIDE_SHUNT + " The shunt is taken to be {number} mΩ."
    OUTSIDE_ESTIMATE = "Idle power, and whatever is not CPU time."
    STATED_WATTS = "CPU time at {number} W per busy core, as the operator states."

    def text(self, **placeholders: object) -> str:
        return self.value.format(**placeholders)

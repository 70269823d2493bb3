// Classical families are muted, so that they read as landmarks. All suit both colour schemes.
const FAMILY_COLOURS: Record<string, string> = {
  "ML-KEM": "#3b74e8",
  Kyber: "#1fb0cf",
  Hybrid: "#9061e0",
  HQC: "#ec7a1c",
  FrodoKEM: "#3a9e4c",
  BIKE: "#e0558f",
  "Classic McEliece": "#c9a20a",
  "NTRU Prime": "#86b524",
  "ML-DSA": "#0fa085",
  Dilithium: "#74b9f0",
  Falcon: "#c850c8",
  "SLH-DSA": "#e8a817",
  "SPHINCS+": "#e2574c",
  MAYO: "#6a62dd",
  CROSS: "#9aa622",
  UOV: "#ee8fae",
  ECDH: "#8590a0",
  ECDSA: "#6f7d92",
  EdDSA: "#a5adb3",
  RSA: "#a68a6d",
};
const OTHER_FAMILY = "#5f9ea0";

export function familyColour(family: string): string {
  return FAMILY_COLOURS[family] ?? OTHER_FAMILY;
}

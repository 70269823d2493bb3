import type { IssuedToken } from "./api/tokens";

/** Shell lines that use a token for the most that its role allows. */
export function tokenExample(
  { token, role }: Pick<IssuedToken, "token" | "role">,
  server: string,
  agent = "NAME",
) {
  return [
    // Quoted, since a shell takes the brackets of an IPv6 address for a pattern.
    `export PQLAB_SERVER='${server}'`,
    `export PQLAB_TOKEN=${token}`,
    role === "viewer"
      ? 'curl -H "Authorization: Bearer $PQLAB_TOKEN" "$PQLAB_SERVER/api/runs"'
      : `pqlab submit --suite quick --agent ${agent} --wait`,
  ].join("\n");
}

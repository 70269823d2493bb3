import { lazy } from "react";

import { plural } from "@/shared/lib/format";
import { thenPreload } from "@/shared/lib/preload";
import type { Workload } from "@/shared/lib/workloads";

import { specParams, sshParams } from "./form/params";
import type { TlsSpec } from "./types";

const loadResults = () => import("./results/tls-results");
const VIEWS = {
  tabs: { answer: "Answer", charts: "Charts", cells: "Cells" },
  Results: lazy(loadResults),
  Details: lazy(() => import("./details/tls-details")),
};

export const TLS: Workload<"tls"> = {
  title: "TLS handshakes",
  description: "Time real TLS 1.3 and QUIC handshakes on OpenSSL, rustls or your own server.",
  summary,
  specParams,
  Form: lazy(thenPreload(() => import("./form/tls-form"), loadResults)),
  ...VIEWS,
};

export const SSH: Workload<"ssh"> = {
  title: "SSH handshakes",
  description: "Time key exchanges between the agent's own ssh and sshd, over any link.",
  summary: ({ kex, host_keys }) => `SSH, ${plural(kex.length * host_keys.length, "contender")}`,
  specParams: sshParams,
  Form: lazy(thenPreload(() => import("./form/ssh-form"), loadResults)),
  ...VIEWS,
};

function summary({ kex, sig, stacks, transports, target, server, two_agents }: TlsSpec): string {
  const name = transports?.map((each) => (each === "quic" ? "QUIC" : "TLS")).join(" and ") ?? "TLS";
  if (target || server)
    return `${name} to ${server ?? "a site"}, ${plural(kex.length, "key exchange")}`;
  const where = two_agents ? " between agents" : "";
  return `${name}${where}, ${plural(kex.length * sig.length, "contender")}${stacks && stacks.length > 1 ? ` on ${stacks.length} stacks` : ""}`;
}

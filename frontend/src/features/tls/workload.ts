import type { Workload } from "@/shared/lib/workloads";

export const TLS: Workload<"tls"> = {
  title: "TLS handshakes",
  description: "Real TLS 1.3 handshakes: any key exchange with any signature, over any link.",
  summary: () => "TLS handshakes",
  specParams: () => ({}),
  Form: () => "Submit TLS runs with “pqlab submit tls”.",
  Results: () => "The results are in each job's JSON.",
  Details: () => "The figures are in the job's JSON.",
};

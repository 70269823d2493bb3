import {
  bitRate,
  capitalised,
  duration,
  exact,
  percent,
  plural,
  significant,
  sizeText,
  when,
} from "@/shared/lib/format";
import type { Fact } from "@/shared/lib/host-facts";

import type { HandshakeMeasurement, HandshakeRow } from "../types";
import { CHAIN_LABELS, OPTION_LABELS, stackOf } from "../wording";

const STOP_REASONS: Record<NonNullable<HandshakeRow["stop_reason"]>, string> = {
  iterations: "It made all of its connections",
  precise: "Its ratio to the baseline was precise enough",
  repetition_cap: "It reached the limit on repetitions",
  time_cap: "The time budget ran out",
};

function shown<T>(value: T | null | undefined, format: (value: T) => string) {
  return value === null || value === undefined ? undefined : format(value);
}

const bytes = (count: number) => `${exact(count)} bytes`;
const hex = (code: number) => `0x${code.toString(16).padStart(4, "0")}`;

export function flightFacts(row: HandshakeRow): Fact[] {
  const fit = row.overflows_initial_window ? "overflows it" : "fits in it";
  return [
    ...row.flights.map((flight, index): Fact => [
      `${index + 1}. ${flight.sender === "client" ? "Client → server" : "Server → client"}`,
      bytes(flight.bytes),
    ]),
    [
      "ClientHello",
      shown(row.client_hello_segments, (count) =>
        row.segment_bytes
          ? `${plural(count, "segment")} of up to ${bytes(row.segment_bytes)}`
          : plural(count, "datagram"),
      ),
    ],
    ["Round trips", shown(row.round_trips, exact)],
    [
      "Amplification limit",
      shown(row.amplification_limited, (waited) => (waited ? "The server waited" : "Not reached")),
    ],
    ["Client's datagrams", shown(row.client_datagrams, significant)],
    ["Server's datagrams", shown(row.server_datagrams, significant)],
    [
      "Initial window",
      shown(row.initial_window_bytes, (size) => `${bytes(size)}; the server's flight ${fit}`),
    ],
  ];
}

/** What was asked of the link, beside what the emulator did. */
export function linkFacts({ link, emulation, ...row }: HandshakeRow): Fact[] {
  const seen: Fact[] = [
    ["RTT seen by TCP", shown(row.kernel_rtt_ns, duration)],
    ["Congestion control", row.congestion ?? undefined],
  ];
  const path = {
    local: "Loopback",
    agents: "The network between the agents",
    target: `The network to ${row.target}`,
  }[row.network];
  if (!emulation && link.name === "ideal")
    return [["Path", `${path}, with nothing emulated`], ...seen];
  const beside = (asked: string, achieved?: string) =>
    achieved ? `${asked} asked, ${achieved} achieved` : `${asked} asked`;
  const rate = (kbps: number | null) => shown(kbps, bitRate) ?? "unlimited";
  return [
    ["Path", row.network === "local" ? `Emulated: ${link.name}` : `${path}, plus ${link.name}`],
    [
      "RTT",
      beside(
        `${link.rtt_ms}${link.jitter_ms ? ` ± ${link.jitter_ms}` : ""} ms`,
        shown(emulation?.rtt_ns, duration),
      ),
    ],
    [
      "Loss each way",
      beside(
        `${link.loss_percent}%${link.loss_burst > 1 ? ` in bursts of ${link.loss_burst}` : ""}`,
        shown(emulation?.loss_percent, percent),
      ),
    ],
    [
      "Packets",
      shown(
        emulation,
        (did) =>
          `${exact(did.packets)}, with ${exact(did.lost_packets)} lost and ${exact(did.queue_drops)} dropped at a full queue`,
      ),
    ],
    ["Bandwidth", `${rate(link.downlink_kbps)} down, ${rate(link.uplink_kbps)} up`],
    ["MTU", bytes(link.mtu)],
    ...seen,
    [
      "Emulator",
      shown(
        emulation,
        (did) =>
          `${did.fell_behind ? "Fell behind" : "Kept up"}: packets were ${duration(did.mean_lateness_ns)} late on average, and ${duration(did.max_lateness_ns)} at most`,
      ),
    ],
    ["Lanes", shown(row.lanes, exact)],
  ];
}

export function handshakeFacts(row: HandshakeRow): Fact[] {
  const coded = (name: string, code: number | null) =>
    code === null ? name : `${name} (${hex(code)})`;
  const options = Object.entries(OPTION_LABELS).filter(
    ([option]) => row[option as keyof typeof OPTION_LABELS],
  );
  return [
    ["Stack", stackOf(row)],
    ["Key exchange", coded(row.kex, row.group_code)],
    [
      row.workload === "ssh" ? "Host key" : "Signature",
      shown(row.sig, (name) => coded(name, row.signature_code)),
    ],
    [
      row.target || row.server ? "Chain as sent, leaf last" : "Chain, root first",
      row.chain.join(" → ") || undefined,
    ],
    ["Kind of chain", row.chain_kind === "private" ? undefined : CHAIN_LABELS[row.chain_kind]],
    ["Options", options.map(([, label]) => label).join(", ") || "None: a full handshake"],
    ["Cipher suite", row.cipher_suite ?? undefined],
    ["Payload", shown(row.payload_bytes, bytes)],
    ["Throughput", shown(row.bytes_per_second, (rate) => `${sizeText(rate)}/s of payload`)],
    ["Rate", shown(row.handshakes_per_second, (n) => `${significant(n)} connections a second`)],
    ["Client's interface", shown(row.conditions.client_interface, String)],
    ["Server's interface", shown(row.conditions.server_interface, String)],
  ];
}

export function libraryFacts({ providers }: HandshakeRow): Fact[] {
  return providers.map(({ side, algorithm, build, code_path }) => [
    `${capitalised(side)}: ${algorithm}`,
    `${build.library} ${build.version} (${build.source_sha256 ? `${build.compiler}, ${build.flags}` : code_path})`,
  ]);
}

export function methodFacts({ row, created_at, fingerprint }: HandshakeMeasurement): Fact[] {
  return [
    ["Evidence", `${capitalised(row.evidence)}, ${when(created_at)}`],
    [
      "Repetitions",
      shown(row.alternation, () => `${row.repetitions.length}, each in a fresh process`),
    ],
    ["Time spent on connections", shown(row.window_ns, duration)],
    ["Timeout", shown(row.timeout_seconds, (seconds) => `${exact(seconds)} s`)],
    ["Why it stopped", row.stop_reason ? STOP_REASONS[row.stop_reason] : undefined],
    ["Method version", String(row.method_version)],
    ["Fingerprint", fingerprint],
  ];
}

export function missingFacts({ missing }: HandshakeRow): Fact[] {
  return Object.entries(missing).map(([field, reason]) => [
    capitalised(field.replace(/_ns$/, "").replaceAll("_", " ")).replace(/cpu|rtt/, (word) =>
      word.toUpperCase(),
    ),
    reason,
  ]);
}

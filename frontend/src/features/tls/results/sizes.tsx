import { Stack, Text } from "@mantine/core";

import { useContenderLook, type Look } from "@/shared/charts/contenders";
import { Section } from "@/shared/components/section";
import { linearAxis } from "@/shared/lib/axis";
import { INK } from "@/shared/lib/chart-style";
import { exact, plural, sizeText } from "@/shared/lib/format";

import { ROW_HEIGHT, RowChart, type ChartRow } from "../charts/row-chart";
import type { WindowChart } from "../types";
import { overflowOf } from "./findings";
import type { View } from "./view";

/** The chart of the chosen scenario's link, since links differ only in where the line falls. */
export function Sizes({ view: { run, tls, analysis, scenario } }: { view: View }) {
  const lookOf = useContenderLook();
  const charts = analysis.windows.filter(
    ({ stack, links }) => stack === scenario.stack && links.includes(scenario.link.name),
  );
  if (charts.length === 0) return null;
  const [target, { two_agents }] = [tls?.target, run.spec];
  const assumed = target
    ? " The site's own window cannot be seen, so the usual ten segments are assumed."
    : !two_agents && scenario.link.name === "ideal"
      ? " Loopback has no such limit, so the line is where it would be on Ethernet."
      : "";
  return (
    <Section
      title="Handshake bytes against the initial window"
      description={`The thick bar is the server's largest flight, coloured by signature. The thin bar is all that the client sends, coloured by key exchange. A flight that passes the dashed line exceeds TCP's initial congestion window, and costs an extra round trip.${assumed}`}
    >
      <Stack>
        {charts.map((chart) => (
          <div key={chart.initial_window_bytes}>
            <Text size="sm" fw={600} mb="xs">
              {!target && `${scenario.link.name}: `}
              {overflowOf(chart)}
            </Text>
            <RowChart
              label="Handshake bytes"
              rows={chart.sizes.map((size) =>
                sizeRow(size, lookOf(size), chart.initial_window_bytes),
              )}
              axisFor={(ticks) => linearAxis(largest(chart), ticks)}
              formatTick={(bytes) => (bytes === 0 ? "0" : sizeText(bytes))}
              axisTitle="TLS bytes, without TCP and IP headers"
            />
          </div>
        ))}
      </Stack>
    </Section>
  );
}

function largest({ sizes, initial_window_bytes }: WindowChart): number {
  const bars = sizes.flatMap((size) => [size.server_flight_bytes, size.client_bytes]);
  return Math.max(initial_window_bytes, ...bars);
}

function sizeRow(size: WindowChart["sizes"][number], look: Look, window: number): ChartRow {
  const { label, server_flight_bytes: flight, client_bytes, client_hello_segments } = size;
  const hello =
    client_hello_segments && `ClientHello in ${plural(client_hello_segments, "segment")}`;
  return {
    key: label,
    name: label,
    description: [
      `the server's flight is ${exact(flight)} bytes and ${size.overflows ? "overflows" : "fits"}`,
      `the client sends ${exact(client_bytes)} bytes`,
      hello,
    ]
      .filter(Boolean)
      .join("; "),
    figures: (
      <>
        <Text span inherit fw={600} c={size.overflows ? "var(--bad)" : undefined}>
          {exact(flight)} B
        </Text>{" "}
        <Text span inherit c="dimmed">
          · client {exact(client_bytes)} B
        </Text>
      </>
    ),
    draw: (x) => (
      <>
        <line
          x1={x(window)}
          x2="100%"
          y1="50%"
          y2="50%"
          stroke="var(--bad)"
          strokeOpacity={0.1}
          strokeWidth={ROW_HEIGHT}
        />
        <rect y={4} height={12} width={x(flight)} fill={look.point} />
        <rect y={17} height={4} width={x(client_bytes)} fill={look.line} />
        <line x1={x(window)} x2={x(window)} y2="100%" stroke={INK} strokeDasharray="4 2.5" />
      </>
    ),
  };
}

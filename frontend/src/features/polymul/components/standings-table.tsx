import { Text } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { DetailsButton, WarningsButton } from "@/shared/components/marks";
import {
  duration,
  durationInterval,
  exact,
  numberInterval,
  significant,
} from "@/shared/lib/format";
import { MEDIAN_HINT } from "@/shared/lib/labels";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import { contenderTitle, METHODS } from "../methods";
import type { Contest, PolymulRow, Standing } from "../types";
import { MethodKey } from "./method-key";

export interface Measured {
  id: number;
  row: PolymulRow;
}
type Line = Standing & Partial<Measured>;

const VERDICT_COLOURS: Record<string, string> = { faster: "var(--good)", slower: "var(--bad)" };

export function StandingsTable({ contest, rows }: { contest: Contest; rows: Measured[] }) {
  const [, open] = useOpenMeasurement();
  const lines: Line[] = contest.standings.map((standing) => ({
    ...standing,
    ...rows.find(
      ({ row }) =>
        row.degree === contest.degree &&
        row.load_percent === contest.load_percent &&
        row.method === standing.method &&
        row.threads === standing.threads,
    ),
  }));
  const columns: Column<Line>[] = [
    {
      key: "method",
      label: "Method",
      render: (line) => (
        <>
          <DetailsButton onClick={() => open(line.id ?? null)}>
            <MethodKey method={line.method} label={contenderTitle(line)} />
          </DetailsButton>
          {line.row?.chosen_method && <Detail>ran {METHODS[line.row.chosen_method].title}</Detail>}
        </>
      ),
    },
    {
      key: "cost",
      label: "Cost",
      hint: "The geometric mean of each repetition's mean time. Unlike the median, it includes the time lost when a thread waits for a core.",
      numeric: true,
      sortBy: (line) => line.cost_ns,
      render: ({ cost_ns, row }) => (
        <>
          {duration(cost_ns)}
          {row?.cost_ci95_ns && <Detail>95%: {durationInterval(row.cost_ci95_ns, cost_ns)}</Detail>}
        </>
      ),
    },
    {
      key: "ratio",
      label: `Against ${METHODS[contest.baseline].title}`,
      hint: "The ratio is paired, since the methods alternated within each repetition.",
      render: (line) => <Verdict of={line} />,
    },
    {
      key: "median",
      label: "Median",
      hint: MEDIAN_HINT,
      numeric: true,
      sortBy: ({ row }) => row?.median_over_repetitions_ns ?? null,
      render: ({ row }) => {
        const [ns, interval] = [
          row?.median_over_repetitions_ns,
          row?.median_over_repetitions_ci95_ns,
        ];
        return (
          ns && (
            <>
              {duration(ns)}
              {interval && <Detail>95%: {durationInterval(interval, ns)}</Detail>}
            </>
          )
        );
      },
    },
    {
      key: "p99",
      label: "p99",
      numeric: true,
      sortBy: ({ row }) => row?.p99_ns ?? null,
      render: ({ row }) => row?.p99_ns && duration(row.p99_ns),
    },
    { key: "n", label: "Samples", numeric: true, render: ({ row }) => row?.n && exact(row.n) },
    {
      key: "noise",
      label: "Noise",
      render: ({ id, row }) => (
        <WarningsButton warnings={row?.warnings ?? []} onClick={() => open(id ?? null)} />
      ),
    },
  ];
  return (
    <DataTable
      label="Methods"
      columns={columns}
      items={lines}
      keyOf={contenderTitle}
      toneOf={(line) => (line.verdict === null ? "baseline" : undefined)}
    />
  );
}

function Verdict({ of: { verdict, ratio, ci95 } }: { of: Standing }) {
  if (verdict === null) return "Baseline";
  return (
    <>
      <Text inherit fw={600} c={VERDICT_COLOURS[verdict]}>
        {verdict.replaceAll("_", " ")}
      </Text>
      <Detail>
        {significant(ratio)}× the time{ci95 && `, 95%: ${numberInterval(ci95)}`}
      </Detail>
    </>
  );
}

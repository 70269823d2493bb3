import { Anchor, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Ratio } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { CodePath, ImportedBadge } from "@/shared/components/marks";
import { plural, quantity as inUnits, when } from "@/shared/lib/format";

import type { Line, BuildPeriod } from "../api/get-history";
import { buildOf, nameOf } from "../lines";

export type RatioView = (props: { ratio: Ratio }) => ReactNode;
type Item = BuildPeriod & { key: string; library: string };

interface Props {
  label: string;
  lines: Line[];
  quantity: string;
  RatioCell: RatioView;
}

export function BuildsTable({ label, lines, quantity, RatioCell }: Props) {
  const items = lines.flatMap((line, row) =>
    line.stretches
      .map((stretch, index) => ({
        ...stretch,
        key: `${row}.${index}`,
        library: nameOf(line, lines),
      }))
      .reverse(),
  );
  const format = (value: number) => inUnits(value, lines[0]?.operation === "rate");
  const columns: Column<Item>[] = [
    { key: "library", label: "Library", render: ({ library }) => library },
    {
      key: "build",
      label: "Build",
      render: (item) => (
        <>
          {buildOf(item)} <CodePath path={item.code_path} />{" "}
          {item.points.some(({ evidence }) => evidence === "imported") && <ImportedBadge />}
          <Text
            fz={12}
            c="dimmed"
            maw={380}
            lineClamp={2}
            title={item.differences.join("\n")}
            style={{ textWrap: "wrap" }}
          >
            {item.differences.join("; ")}
          </Text>
        </>
      ),
    },
    {
      key: "runs",
      label: "Runs",
      render: ({ points }) => {
        const last = points.at(-1)!;
        return (
          <>
            {plural(points.length, "run")}, up to{" "}
            <Anchor component={Link} to={`/runs/${last.run_id}`} inherit underline="always">
              run {last.run_id}
            </Anchor>
            <Detail>
              {!last.dated && "imported on "}
              {when(last.at)}
            </Detail>
          </>
        );
      },
    },
    {
      key: "time",
      label: quantity,
      hint: "The geometric mean of this build's runs. Their range is shown below it.",
      numeric: true,
      render: ({ value, points }) => {
        const values = points.map((point) => point.value);
        return (
          <>
            {format(value)}
            {values.length > 1 && (
              <Detail>
                {format(Math.min(...values))} to {format(Math.max(...values))}
              </Detail>
            )}
          </>
        );
      },
    },
    {
      key: "change",
      label: "Against the build before",
      hint: "With a 95% interval that allows for the variance between runs.",
      numeric: true,
      render: ({ change, differences }) =>
        change ? (
          <RatioCell ratio={change} />
        ) : (
          <Detail>{differences.length > 0 ? "not comparable" : "the first shown"}</Detail>
        ),
    },
  ];
  return <DataTable label={label} columns={columns} items={items} keyOf={({ key }) => key} />;
}

import { MultiSelect, Select } from "@mantine/core";

import type { CompareQuery, Comparison, Contender } from "@/api/types";
import { StatisticChoice } from "@/shared/components/statistic-choice";
import { capitalised } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { sortedBy } from "@/shared/lib/sort";
import { useUrlState } from "@/shared/lib/url-state";

import { chartPoints } from "../chart-data";
import { measureLabel, measuresOf } from "../measures";
import { FILTERS } from "../query";
import classes from "./controls.module.css";

interface Props {
  query: CompareQuery;
  comparison: Comparison;
  contenders: Contender[];
}

export function Controls({ query, comparison, contenders }: Props) {
  const [, update] = useUrlState();
  const { kind } = comparison;
  const ofKind = contenders.filter(({ kinds }) => kinds.includes(kind));
  const baselines = chartPoints(comparison).map(({ entry, where }) => ({
    value: entry.key,
    label: `${entry.algorithm} (${where})`,
  }));

  // Each change also fixes the kind, which the server would otherwise infer anew from the filters.
  return (
    <div
      role="group"
      aria-label="View"
      className={classes.controls}
      data-algorithms={query.algorithm?.length || undefined}
    >
      {FILTERS.map((name) => {
        const chosen = distinct(query[name] ?? []);
        return (
          <MultiSelect
            key={name}
            label={`${capitalised(name)}s`}
            placeholder={chosen.length === 0 ? "All" : undefined}
            data={distinct([...ofKind.map((contender) => contender[name]), ...chosen])}
            value={chosen}
            onChange={(values) => update({ kind, [name]: values })}
            nothingFoundMessage="Nothing of that name has been measured"
            searchable
            clearable
          />
        );
      })}
      <Select
        label="Baseline"
        data={sortedBy(baselines, ({ label }) => label, false)}
        value={comparison.baseline}
        disabled={baselines.length === 0}
        onChange={(baseline) => update({ kind, baseline })}
        allowDeselect={false}
        comboboxProps={{ width: "max-content", position: "bottom-start" }}
      />
      <Select
        label="Measure"
        data={measuresOf(kind).map((measure) => ({
          value: measure,
          label: measureLabel(measure, kind),
        }))}
        value={comparison.measure}
        onChange={(measure) => update({ kind, measure })}
        allowDeselect={false}
        comboboxProps={{ width: "max-content", position: "bottom-start" }}
      />
      <StatisticChoice
        value={comparison.statistic}
        onChange={(statistic) => update({ statistic: statistic === "mean" ? statistic : null })}
      />
    </div>
  );
}

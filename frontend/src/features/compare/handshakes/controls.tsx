import { MultiSelect, Select } from "@mantine/core";

import type { HandshakeComparison, HandshakeQuery, MeasuredScenario } from "@/api/types";
import { MeasureField, ScenarioField, StatisticField } from "@/shared/components/handshake-fields";
import { distinct } from "@/shared/lib/lists";
import { sortedBy } from "@/shared/lib/sort";
import { useUrlState } from "@/shared/lib/url-state";

import classes from "../components/controls.module.css";
import { FILTER_NAMES, FILTERS } from "./query";
import { whereOf } from "./rows";

interface Props {
  query: HandshakeQuery;
  comparison: HandshakeComparison;
  scenarios: MeasuredScenario[];
}

export function Controls({ query, comparison, scenarios }: Props) {
  const [, update] = useUrlState();
  const scenario = comparison.scenario?.key ?? null;
  const offered = scenarios.filter(({ key }) => scenario === null || key === scenario);
  const contenders = offered.flatMap((each) => each.contenders);
  const baselines = comparison.entries.map((entry) => ({
    value: entry.key,
    label: `${entry.algorithm} (${whereOf(entry, comparison)})`,
  }));

  // A filter also fixes the scenario, which the server would otherwise choose anew.
  return (
    <div role="group" aria-label="View" className={classes.controls} data-handshakes>
      <ScenarioField
        scenarios={scenarios}
        chosen={comparison.scenario}
        onChange={(key) => update({ scenario: key, method: null })}
      />
      <Select
        label="Baseline"
        data={sortedBy(baselines, ({ label }) => label, false)}
        value={comparison.baseline}
        disabled={baselines.length === 0}
        onChange={(baseline) => update({ scenario, baseline })}
        allowDeselect={false}
        comboboxProps={{ width: "max-content", position: "bottom-start" }}
      />
      <MeasureField value={comparison.measure} scenario={comparison.scenario} />
      <StatisticField value={comparison.statistic} measure={comparison.measure} />
      {FILTER_NAMES.map((name) => {
        const chosen = distinct(query[name] ?? []);
        return (
          <MultiSelect
            key={name}
            label={FILTERS[name]}
            placeholder={chosen.length === 0 ? "All" : undefined}
            data={distinct([...contenders.flatMap((each) => each[name] ?? []), ...chosen])}
            value={chosen}
            onChange={(values) => update({ scenario, [name]: values })}
            nothingFoundMessage="Nothing of that name has been measured in this scenario"
            searchable
            clearable
          />
        );
      })}
    </div>
  );
}

import { Group, MultiSelect, Select } from "@mantine/core";

import { StatisticChoice } from "@/shared/components/statistic-choice";
import { distinct } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import type { Subject } from "../api/get-history";

const FIELD = { flex: "1 1 150px", maw: 260 };

interface Props {
  subjects: Subject[];
  algorithm: string;
  machine: string;
  statistic: string;
}

export function Controls({ subjects, algorithm, machine, statistic }: Props) {
  const [params, update] = useUrlState();
  const withAlgorithm = (name: string | null) => subjects.filter((each) => each.algorithm === name);
  const libraries = withAlgorithm(algorithm).find((each) => each.machine === machine);
  const chosen = distinct(params.getAll("implementation"));
  const afresh = { implementation: null, until: null };
  return (
    <Group gap="sm" align="flex-end">
      <Select
        label="Algorithm"
        {...FIELD}
        data={distinct([...subjects.map((each) => each.algorithm), algorithm])}
        value={algorithm}
        onChange={(name) => {
          const stays = withAlgorithm(name).some((each) => each.machine === machine);
          update({ ...afresh, algorithm: name, machine: stays ? machine : null });
        }}
        allowDeselect={false}
        searchable
      />
      <Select
        label="Machine"
        {...FIELD}
        data={distinct([...withAlgorithm(algorithm).map((each) => each.machine), machine])}
        value={machine}
        onChange={(name) => update({ ...afresh, algorithm, machine: name })}
        allowDeselect={false}
      />
      <MultiSelect
        label="Library"
        {...FIELD}
        placeholder={chosen.length > 0 ? undefined : "All"}
        data={distinct([...(libraries?.implementations ?? []), ...chosen])}
        value={chosen}
        onChange={(implementation) => update({ algorithm, machine, implementation })}
      />
      <StatisticChoice value={statistic} onChange={(value) => update({ statistic: value })} />
    </Group>
  );
}

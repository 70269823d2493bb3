import { Group, Select } from "@mantine/core";

import type { MeasuredScenario } from "@/api/types";
import { MeasureField, ScenarioField, StatisticField } from "@/shared/components/handshake-fields";
import { readMeasure } from "@/shared/lib/handshake-measures";
import { distinct } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { useHandshakeHistory } from "../api/get-history";
import type { RatioView } from "./builds-table";
import { Findings } from "./findings";

type Contender = MeasuredScenario["contenders"][number];

const USUAL_KEX = "X25519MLKEM768";

interface Props {
  scenarios: MeasuredScenario[];
  measuring: string[];
  RatioCell: RatioView;
}

export function HandshakeHistory({ scenarios, measuring, RatioCell }: Props) {
  const [params, update] = useUrlState();
  const scenario = params.get("scenario") ?? scenarios[0]!.key;
  const chosen = scenarios.find(({ key }) => key === scenario);
  const { contenders } = chosen ?? scenarios[0]!;
  const asked = { kex: params.get("kex"), sig: params.get("sig") };
  const named = contenders.filter(({ kex, sig }) => kex === asked.kex && sig === asked.sig);
  const usual = contenders.filter(({ kex }) => kex === USUAL_KEX);
  const candidates = [named, usual].find((each) => each.length > 0) ?? contenders;
  // A machine with an agent gains runs, while an import is often a single point.
  const fallback = candidates.find((each) => measuring.includes(each.machine)) ?? candidates[0]!;
  const { kex, sig } = asked.kex ? { kex: asked.kex, sig: asked.sig } : fallback;
  const algorithm = sig ? `${kex} + ${sig}` : kex;
  const machine = params.get("machine") ?? fallback.machine;
  const { measure = "full_handshake", statistic } = readMeasure(params);
  const query = useHandshakeHistory({
    ...{ scenario, kex, sig, machine, measure, statistic },
    implementation: params.getAll("implementation"),
    until: params.get("until"),
  });

  /** Keeps the handshake and the machine where they have been measured there too. */
  const show = (key: string | null, name: string | null, on: string | null) => {
    const offered: Contender[] = scenarios.find((each) => each.key === key)?.contenders ?? [];
    const alike = offered.filter((each) => each.algorithm === name);
    const next = alike.find((each) => each.machine === on) ?? alike[0];
    const subject = {
      kex: next?.kex ?? null,
      sig: next?.sig ?? null,
      machine: next?.machine ?? null,
    };
    update({ scenario: key, ...subject, implementation: null, until: null });
  };
  const isByFirstByte = query.data?.lines.some(({ operation }) => operation === "first_byte");
  const machines = contenders.filter((each) => each.algorithm === algorithm);
  return (
    <>
      <Group gap="sm" align="flex-end">
        <ScenarioField
          flex="2 1 220px"
          scenarios={scenarios}
          chosen={chosen ?? query.data?.scenario ?? null}
          onChange={(key) => show(key, algorithm, machine)}
        />
        <Select
          label="Handshake"
          flex="2 1 250px"
          data={distinct([...contenders.map((each) => each.algorithm), algorithm])}
          value={algorithm}
          onChange={(name) => show(scenario, name, machine)}
          allowDeselect={false}
          searchable
        />
        <Select
          label="Machine"
          flex="1 1 120px"
          data={distinct([...machines.map((each) => each.machine), machine])}
          value={machine}
          onChange={(name) => show(scenario, algorithm, name)}
          allowDeselect={false}
        />
        <MeasureField
          value={isByFirstByte ? "first_byte" : measure}
          scenario={chosen}
          flex="1 1 190px"
        />
        <StatisticField value={query.data?.statistic ?? statistic ?? "median"} measure={measure} />
      </Group>
      <Findings query={query} RatioCell={RatioCell} />
    </>
  );
}

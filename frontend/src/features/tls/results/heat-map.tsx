import { Group, UnstyledButton } from "@mantine/core";

import { Tip } from "@/shared/components/hint";
import { FamilyDot } from "@/shared/components/marks";
import { Scroller } from "@/shared/components/scroller";
import { Section } from "@/shared/components/section";
import { duration, durationInterval, numberInterval, significant } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";
import { useFamilyOf } from "@/shared/lib/use-family";

import type { Entry } from "../types";
import { absenceOf, againstBaseline, figureName, reasonOf, shortfallOf } from "../wording";
import { FULL_TINT_RATIO, heatOf } from "./findings";
import classes from "./heat-map.module.css";
import type { View } from "./view";

const LEGEND = [
  [-1 / 3, "0.5×"],
  [0, "no verdict of faster or slower"],
  [1 / 3, "2×"],
  [2 / 3, "4×"],
  [1, `${FULL_TINT_RATIO}× or more`],
] as const;

export function HeatMap({ view: { run, scenario, open } }: { view: View }) {
  const { spec } = run;
  const [kex, sig] = [spec.kex, spec.workload === "ssh" ? spec.host_keys : spec.sig];
  const familyOf = useFamilyOf();
  return (
    <Section
      title={`Key exchange by ${spec.workload === "ssh" ? "host key" : "signature"}`}
      description={`${figureName(scenario.statistic, scenario.measure)}. Below each time are its difference from the baseline and their ratio. Scenario: ${scenario.label}.`}
    >
      <Scroller label="Heat map">
        <table className={classes.map} aria-label="Heat map">
          <thead>
            <tr>
              <td aria-hidden style={{ height: "auto" }} />
              {sig.map((name) => (
                <th key={name} scope="col">
                  <FamilyDot family={familyOf(name)} />
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {kex.map((group) => (
              <tr key={group}>
                <th scope="row">
                  <FamilyDot family={familyOf(group)} />
                  {group}
                </th>
                {sig.map((name) => {
                  const own = scenario.entries.filter((it) => it.kex === group && it.sig === name);
                  const pending = isActive(run) ? "Not yet" : "Not reached";
                  return (
                    <td key={name}>
                      {own.map((entry) => (
                        <Square key={entry.cell} entry={entry} onClick={() => open(entry)} />
                      ))}
                      {own.length === 0 && pending}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Group gap={4} mt="sm" fz={12} c="dimmed">
        Time against the baseline:
        {LEGEND.map(([heat, label]) => (
          <span key={label} className={classes.swatch} style={{ background: tint(heat) }}>
            {label}
          </span>
        ))}
      </Group>
    </Section>
  );
}

/** Blue and orange, which colour-blind readers tell apart too. Any verdict shows a little. */
function tint(heat: number): string {
  if (heat === 0) return "rgb(128 128 128 / 11%)";
  return `rgb(${heat > 0 ? "240 110 20" : "50 130 240"} / ${12 + 43 * Math.abs(heat)}%)`;
}

function Square({ entry, onClick }: { entry: Entry; onClick: () => void }) {
  const absence = absenceOf(entry);
  const { value_ns } = entry;
  return (
    <Tip label={absence ? reasonOf(entry) : evidence(entry)}>
      <UnstyledButton
        className={classes.square}
        style={{ "--heat": tint(heatOf(entry)) }}
        data-baseline={entry.is_baseline || undefined}
        data-absent={absence ?? undefined}
        aria-haspopup="dialog"
        onClick={onClick}
      >
        {entry.implementation && <span>{entry.implementation}</span>}
        {value_ns === null ? (
          (absence ?? "No time")
        ) : (
          <>
            <strong>{duration(value_ns)}</strong> <span>{againstBaseline(entry)}</span>{" "}
            {shortfallOf(entry) && <b>{shortfallOf(entry)}</b>}
          </>
        )}
      </UnstyledButton>
    </Tip>
  );
}

function evidence({ label, value_ns, ci95_ns, completed, versus_baseline: versus }: Entry): string {
  const interval = value_ns && ci95_ns ? durationInterval(ci95_ns, value_ns) : "none";
  const own = `${label}, n = ${completed}. 95% interval: ${interval}.`;
  if (!versus) return own;
  const range = versus.ci95 ? ` (${numberInterval(versus.ci95)}×)` : "";
  return `${own} ${significant(versus.ratio)}× the baseline's time${range}. ${versus.explanation}`;
}

import { SimpleGrid, Stack, Text } from "@mantine/core";

import { FactList } from "@/shared/components/fact-list";
import { Hint } from "@/shared/components/hint";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import type { Fact } from "@/shared/lib/host-facts";

import { Timeline } from "../components/timeline";
import classes from "../readiness.module.css";
import type { SystemDetail } from "../types";
import { day, PHASES, years } from "../wording";

export function TimingSection({ system }: { system: SystemDetail }) {
  const { roadmap: plan, mosca, risk, effort } = system.assessment;
  if (plan.phase === null) return null;
  const start =
    plan.latest_start && day(plan.latest_start) + (plan.overdue ? ", which has passed" : "");
  const noStart = `${plan.overdue ? "Now" : "Not known yet"}. ${plan.no_start_reason}`;
  const dates: Fact[] = [
    ["Latest start", start ?? noStart],
    ["Policy deadline", plan.deadline && day(plan.deadline)],
    ["No exposure if done by", mosca.finish_by ? day(mosca.finish_by) : undefined],
    ...plan.steps.map(({ phase, start, end }): Fact => [
      PHASES[phase].title,
      `${day(start)} to ${day(end)}`,
    ]),
    ["Risk", `${risk} out of 100`],
    ["Effort", `${effort} out of 100`],
  ];
  return (
    <Section
      title="Dates"
      description={
        <>
          The next phase is {PHASES[plan.phase].title.toLowerCase()}.{" "}
          <Hint label={system.rules.roadmap}>How the dates are set</Hint>
        </>
      }
    >
      <Stack>
        <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
          <Stack gap="xs">
            <Text size="sm">{mosca.explanation}</Text>
            <MoscaBar system={system} />
            {plan.blockers.map((blocker) => (
              <Caution key={blocker}>
                <strong>Blocker.</strong> {blocker}
              </Caution>
            ))}
          </Stack>
          <FactList facts={dates} />
        </SimpleGrid>
        {plan.steps.length > 0 && (
          <Timeline
            lanes={[{ key: 0, label: "Plan", plan }]}
            today={system.today}
            quantumYear={system.quantum_year}
          />
        )}
      </Stack>
    </Section>
  );
}

/** Migration, the wait for the vendor and then secrecy, laid from today against the time that is left. */
function MoscaBar({ system: { form, assessment, quantum_year } }: { system: SystemDetail }) {
  const { migration_years: migration, secrecy_years: secrecy } = form;
  const { years_to_quantum, exposure_years, vendor_wait_years: wait } = assessment.mosca;
  const harvested = ["vulnerable", "unknown"].includes(
    assessment.key_exchange.quantum_status ?? "",
  );
  if (!harvested || migration === null || secrecy === null || wait === null) return null;
  if (exposure_years === null) return null;
  const whole = Math.max(migration + wait + secrecy, years_to_quantum, 1);
  const share = (count: number) => `${(100 * Math.max(0, count)) / whole}%`;
  const side = years_to_quantum > whole / 2 ? "Right" : "Left";
  const line =
    side === "Left"
      ? { left: share(years_to_quantum) }
      : { right: share(whole - years_to_quantum) };
  return (
    <div className={classes.mosca} aria-hidden>
      <div style={{ width: share(migration), background: "#3d348b" }}>
        {migration > whole / 5 && "Migrate"}
      </div>
      <div style={{ width: share(wait), background: "#8a5a00" }}>
        {wait > whole / 3 && "Wait for the vendor"}
      </div>
      <div style={{ width: share(secrecy), background: "#5f6773" }}>
        {secrecy > whole / 3 && "Must stay secret"}
      </div>
      <span
        style={{ ...line, top: -24, height: 24, padding: "0 6px", [`border${side}`]: "2px dashed" }}
      >
        Quantum computer, {quantum_year}
      </span>
      <span style={{ top: 32 }}>Migration starts today</span>
      {exposure_years ? (
        <span
          style={{
            top: 30,
            right: 0,
            width: share(exposure_years),
            direction: "rtl",
            color: "var(--bad)",
            borderTop: "3px solid",
          }}
        >
          <bdi>Exposed for {years(exposure_years)}</bdi>
        </span>
      ) : null}
    </div>
  );
}

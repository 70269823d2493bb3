import { NothingHere } from "@/shared/components/empty-state";
import { Hint } from "@/shared/components/hint";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { exact, plural } from "@/shared/lib/format";

import { Timeline } from "../components/timeline";
import type { Portfolio } from "../types";
import { RiskChart } from "./risk-chart";
import { SystemLink } from "./systems-table";

/** When to migrate the systems that the table shows, and which are the quick wins. */
export function Roadmap({ portfolio, offset }: { portfolio: Portfolio; offset: number }) {
  const { systems, rules, summary } = portfolio;
  const left = systems.filter(({ state }) => state !== "ready");
  const scope = systems.length < summary.systems && (
    <Caution>
      This covers {exact(systems.length)} of {plural(summary.systems, "system")}. To see others,
      change the filters or the page on the Systems tab.
    </Caution>
  );
  if (left.length === 0)
    return (
      <>
        {scope}
        <NothingHere>None of these systems is left to migrate.</NothingHere>
      </>
    );
  return (
    <>
      {scope}
      <Section
        title="Roadmap and deadlines"
        description={
          <>
            <Hint label={rules.roadmap}>Each migration starts on its latest safe date</Hint>, or
            today if that date has passed.
          </>
        }
      >
        <Timeline
          today={portfolio.today}
          quantumYear={portfolio.quantum_year}
          lanes={left.map((each) => ({
            key: each.id,
            label: (
              <>
                {offset + systems.indexOf(each) + 1}. <SystemLink of={each} />
              </>
            ),
            plan: each.roadmap,
          }))}
        />
      </Section>
      <Section
        title="Risk against effort"
        description={
          <>
            <Hint label={`${rules.risk} ${rules.effort}`}>
              Risk and effort are scores out of 100
            </Hint>
            . Systems are numbered as in the roadmap, and a + marks several that overlap. Those in
            the shaded corner have high risk and low effort.
          </>
        }
      >
        <RiskChart systems={systems} offset={offset} />
      </Section>
    </>
  );
}

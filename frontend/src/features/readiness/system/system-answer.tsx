import { Text } from "@mantine/core";

import { Card } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";

import type { SystemDetail } from "../types";
import { advised, day, UNKNOWN_SECRECY, years } from "../wording";

const FACTS = { secrecy_years: "secrecy", migration_years: "migration" };

/** The page's answer in one line. */
export function SystemAnswer({ system: { assessment, policy } }: { system: SystemDetail }) {
  const { overdue, latest_start, missing, deadline, blockers } = assessment.roadmap;
  const start = overdue ? "Start now." : latest_start && `Start by ${day(latest_start)}.`;
  const { exposure_years, least_exposure_years: exposure } = assessment.mosca;
  const atLeast = exposure_years === null ? "at least " : "";
  const choices = assessment.recommendations.filter(({ algorithm }) => algorithm).map(advised);
  const isQualified = assessment.recommendations.some(({ qualifier }) => qualifier);
  const isGuess = assessment.recommendations.every(
    ({ role }) => assessment[role].state === "unknown",
  );
  const { stages } = assessment;
  const next = stages.steps.find(({ name }) => name === stages.next);
  const sentences = deadline
    ? [
        choices.length &&
          `${isGuess ? "If it is classical, move" : "Move"} to ${choices.join(isQualified ? ", and to " : " and ")}.`,
        start,
        `The deadline under ${policy.title} is ${day(deadline)}.`,
        exposure && `Recorded traffic is exposed for ${atLeast}${years(exposure)}.`,
        blockers.length && `It has ${plural(blockers.length, "blocker")}.`,
      ]
    : [`It is ready for ${policy.title}.`];
  return (
    <Card aria-label="Answer">
      <Text fz={{ base: 17, sm: 20 }} fw={600} lh={1.35} c="bright">
        {sentences.filter(Boolean).join(" ")}
      </Text>
      {next && (
        <Text mt={6}>
          <strong>
            Stage {next.number} of {stages.steps.length} is next
            {next.blocker ? ", and has to wait" : next.due && `, by ${day(next.due)}`}
            {!next.blocker && next.may_be_sooner && UNKNOWN_SECRECY}.
          </strong>{" "}
          {next.blocker ?? [next.upgrade, next.change].filter(Boolean).join(" ")}
        </Text>
      )}
      {missing.length > 0 && (
        <Text size="sm" c="dimmed" mt={4}>
          To get a start date, choose Edit and give its years of{" "}
          {missing.map((fact) => FACTS[fact]).join(" and of ")}.
        </Text>
      )}
    </Card>
  );
}

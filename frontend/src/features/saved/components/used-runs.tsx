import { Alert, Anchor, List } from "@mantine/core";
import { Link } from "react-router";

import { Section } from "@/shared/components/section";

import type { Saved } from "../api/saved";

const STATES = { present: "", deleted: "has been deleted", purged: "has been deleted for good" };

const partOf = (run: Saved["runs"][number]) =>
  run.shown ? "gave figures shown here" : "was read for paired ratios and run-to-run variance";

export function DeletedRunsNotice({ runs }: Pick<Saved, "runs">) {
  const gone = runs.filter(({ state }) => state !== "present");
  if (gone.length === 0) return null;
  return (
    <Alert color="orange" title="This comparison used a run that has since been deleted">
      {gone.map((run) => (
        <div key={run.id}>
          Run {run.id}, “{run.title}”, {partOf(run)} and {STATES[run.state]}.
        </div>
      ))}
      The figures below are still as they were saved.
    </Alert>
  );
}

export function UsedRuns({ runs }: Pick<Saved, "runs">) {
  return (
    <Section title="Runs used">
      <List size="sm" spacing={2}>
        {runs.map((run) => (
          <List.Item key={run.id}>
            <Anchor component={Link} to={`/runs/${run.id}`} inherit>
              Run {run.id}: {run.title}
            </Anchor>{" "}
            {partOf(run)}
            {run.state !== "present" && `, and ${STATES[run.state]}`}.
          </List.Item>
        ))}
      </List>
    </Section>
  );
}

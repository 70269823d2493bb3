import { Badge, Box, Stack, Text } from "@mantine/core";

import { DataTable, type Column } from "@/shared/components/data-table";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { distinct } from "@/shared/lib/lists";

import type { Check, Claim, Report } from "../types";
import classes from "./claims.module.css";
import { Disclosure } from "./disclosure";
import { Ours, Published } from "./values";

const VERDICTS: Record<Claim["verdict"], [words: string, colour: string]> = {
  holds: ["Holds", "teal"],
  does_not_hold: ["Does not hold", "red"],
  unclear: ["Unclear", "yellow"],
  unmeasurable: ["Unmeasurable", "gray"],
  pending: ["Measuring", "indigo"],
};

const COLUMNS: Column<Check>[] = [
  { key: "check", label: "Check", render: ({ label }) => label },
  { key: "ours", label: "Ours", numeric: true, render: (check) => <Ours cell={check} /> },
  {
    key: "published",
    label: "Published",
    numeric: true,
    render: (check) => <Published cell={check} />,
  },
  { key: "needs", label: "Needs", render: ({ needs }) => needs },
  { key: "verdict", label: "Verdict", render: ({ verdict }) => <Verdict of={verdict} /> },
];

export function Claims({ report }: { report: Report }) {
  if (report.claims.length === 0) return null;
  return (
    <Section
      title={report.headline}
      description="A check holds if its whole 95% interval is in the range that the claim needs, and fails if none of it is. A verdict is about this machine and stack, not the paper's."
    >
      {report.cautions.map((caution) => (
        <Box key={caution} mb="sm">
          <Caution>{caution}</Caution>
        </Box>
      ))}
      <Stack component="ul" aria-label="Claims" gap={0} m={0} p={0}>
        {report.claims.map((claim, index) => (
          <li key={index} className={classes.claim}>
            <div>
              <Verdict of={claim.verdict} />
            </div>
            <Box miw={0}>
              <Text fw={600} c="bright" fz={15}>
                {claim.statement}
              </Text>
              <Text size="sm">{claim.because}</Text>
              {claim.checks.length > 0 && <Checks claim={claim} />}
            </Box>
          </li>
        ))}
      </Stack>
    </Section>
  );
}

function Checks({ claim }: { claim: Claim }) {
  const doubts = claim.checks.map(({ doubt, missing }) => doubt ?? missing);
  return (
    <Disclosure label="How it was checked">
      <DataTable
        label={`Checks: ${claim.statement}`}
        columns={COLUMNS}
        items={claim.checks}
        keyOf={(check) => claim.checks.indexOf(check)}
      />
      {distinct([...claim.notes, ...doubts].filter(Boolean)).map((note) => (
        <Text key={note} size="xs" c="dimmed" mt={4}>
          {note}
        </Text>
      ))}
    </Disclosure>
  );
}

function Verdict({ of }: { of: Claim["verdict"] }) {
  const [words, colour] = VERDICTS[of];
  return <Badge color={colour}>{words}</Badge>;
}

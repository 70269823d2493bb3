import { Anchor, List, Stack, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Comparison, HandshakeComparison } from "@/api/types";
import { unbroken } from "@/shared/lib/unbroken";

import { Headline } from "./headline";

/** The server's answer in words: the headline, then what qualifies it. */
export function Answer({
  comparison,
  large = false,
}: {
  comparison: Comparison | HandshakeComparison;
  large?: boolean;
}) {
  const { headline, tally, caveats } = comparison;
  const further =
    comparison.kind === "handshake"
      ? comparison.machine_answers
      : [comparison.imported_answer ?? [], comparison.by_machine?.answers ?? []].flat();
  return (
    <div>
      {comparison.kind === "handshake" ? (
        <HandshakeAnswers comparison={comparison} />
      ) : (
        <Headline fz={large ? undefined : 17}>{headline}</Headline>
      )}
      {tally && (
        <Text mt="xs" size={large ? "md" : "sm"}>
          {tally}
        </Text>
      )}
      {further.map((answer) => (
        <Text
          key={answer}
          mt="xs"
          fz={large ? { base: 16, sm: 18 } : 15}
          fw={600}
          lh={1.4}
          c="bright"
        >
          {unbroken(answer)}
        </Text>
      ))}
      {caveats.length > 0 && (
        <List size="sm" c="dimmed" mt="xs" spacing={2}>
          {caveats.map((caveat) => (
            <List.Item key={caveat}>{caveat}</List.Item>
          ))}
        </List>
      )}
      {comparison.newer_runs.slice(0, 1).map((run) => (
        <Anchor
          key={run}
          component={Link}
          to={`/runs/${run}`}
          size="sm"
          display="inline-block"
          mt="xs"
        >
          See the newer run {run}
        </Anchor>
      ))}
    </div>
  );
}

const SENTENCE_SIZE = { base: 16, sm: 20 };
const PAIRED = "Paired: the two were measured alternately in one run.";
export const UNPAIRED =
  "Unpaired: the two were measured at different times, so the interval is widened to allow for drift.";

function HandshakeAnswers({ comparison }: { comparison: HandshakeComparison }) {
  const { scenario, machines, answers, headline } = comparison;
  return (
    <Stack gap="xs">
      <Text size="sm" fw={650} c="dimmed">
        {scenario?.label} · on {machines[0]}
      </Text>
      {answers.length === 0 && <Headline fz={SENTENCE_SIZE}>{headline}</Headline>}
      {answers.map(({ topic, sentence, detail, basis }) => (
        <div key={topic}>
          <Headline fz={SENTENCE_SIZE}>{sentence}</Headline>
          <Text mt={2}>
            {detail && `${unbroken(detail)} `}
            {basis && (
              <Text span size="sm" c={basis === "paired" ? "dimmed" : "var(--caution)"}>
                {basis === "paired" ? PAIRED : UNPAIRED}
              </Text>
            )}
          </Text>
        </div>
      ))}
    </Stack>
  );
}

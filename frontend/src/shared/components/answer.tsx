import { List, Text } from "@mantine/core";

import type { Comparison } from "@/api/types";
import { unbroken } from "@/shared/lib/unbroken";

import { Headline } from "./headline";

/** The server's answer in words: the headline, then what qualifies it. */
export function Answer({ comparison, large = false }: { comparison: Comparison; large?: boolean }) {
  const { headline, tally, caveats, by_machine } = comparison;
  return (
    <div>
      <Headline fz={large ? undefined : 17}>{headline}</Headline>
      {tally && (
        <Text mt="xs" size={large ? "md" : "sm"}>
          {tally}
        </Text>
      )}
      {by_machine?.answers.map((answer) => (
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
    </div>
  );
}

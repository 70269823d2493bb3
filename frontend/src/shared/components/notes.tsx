import { Paper, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

import { useCatalog } from "@/api/get-catalog";
import { distinct, grouped } from "@/shared/lib/lists";

/** Each note once, with the algorithms that it is about. The catalog's caveats stand out. */
export function Notes({ of }: { of: { algorithm: string; notes: string[] }[] }) {
  const caveats = new Set(useCatalog().data?.algorithms.map(({ algorithm }) => algorithm.caveat));
  const pairs = of.flatMap(({ algorithm, notes }) => notes.map((note) => ({ algorithm, note })));
  if (pairs.length === 0) return null;
  return (
    <Stack gap={6} my="xs">
      {grouped(pairs, ({ note }) => note).map(([note, about]) => {
        const text = (
          <>
            <strong>{distinct(about.map(({ algorithm }) => algorithm)).join(", ")}:</strong> {note}
          </>
        );
        return caveats.has(note) ? (
          <Caution key={note}>{text}</Caution>
        ) : (
          <Text key={note} role="note" size="xs" c="dimmed">
            {text}
          </Text>
        );
      })}
    </Stack>
  );
}

export function Caution({ children }: { children: ReactNode }) {
  return (
    <Paper
      role="note"
      px="sm"
      py={8}
      fz="sm"
      radius="sm"
      bg="rgb(250 176 5 / 12%)"
      style={{ borderLeft: "3px solid var(--mantine-color-yellow-6)" }}
    >
      {children}
    </Paper>
  );
}

import { Alert } from "@mantine/core";

import { distinct, grouped } from "@/shared/lib/lists";

/** Each note once, with the algorithms that it is about. */
export function Notes({ of }: { of: { algorithm: string; notes: string[] }[] }) {
  const pairs = of.flatMap(({ algorithm, notes }) => notes.map((note) => ({ algorithm, note })));
  return grouped(pairs, ({ note }) => note).map(([note, about]) => (
    <Alert key={note} role="note" color="yellow" py="xs" my="sm">
      <strong>{distinct(about.map(({ algorithm }) => algorithm)).join(", ")}:</strong> {note}
    </Alert>
  ));
}

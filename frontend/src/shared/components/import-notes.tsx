import { List } from "@mantine/core";

import type { Schemas } from "@/api/types";

export function ImportNotes({ file }: { file: Schemas["ImportedFile"] }) {
  if (file.notes.length === 0) return null;
  return (
    <List size="sm" c="dimmed" spacing={2}>
      {file.notes.map((note) => (
        <List.Item key={note}>{note}</List.Item>
      ))}
    </List>
  );
}

import { Text } from "@mantine/core";
import type { ReactNode } from "react";

export function Disclosure({ label, children }: { label: string; children: ReactNode }) {
  return (
    <details>
      <Text component="summary" size="xs" c="dimmed" mt={4} style={{ cursor: "pointer" }}>
        {label}
      </Text>
      {children}
    </details>
  );
}

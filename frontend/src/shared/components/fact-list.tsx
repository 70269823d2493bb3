import { Text } from "@mantine/core";

import type { Fact } from "@/shared/lib/host-facts";

import classes from "./fact-list.module.css";

export function FactList({ facts }: { facts: Fact[] }) {
  return (
    <dl className={classes.list}>
      {facts
        .filter(([, value]) => value !== undefined)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              {value ?? (
                <Text span inherit c="dimmed">
                  — not reported
                </Text>
              )}
            </dd>
          </div>
        ))}
    </dl>
  );
}

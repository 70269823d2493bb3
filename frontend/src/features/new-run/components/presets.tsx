import { Text, UnstyledButton } from "@mantine/core";

import type { Suite } from "@/api/types";

import classes from "./new-run.module.css";

interface Props {
  suites: Suite[];
  chosen: Suite | undefined;
  onChoose: (suite: Suite) => void;
}

export function Presets({ suites, chosen, onChoose }: Props) {
  return (
    <div role="group" aria-label="Presets" className={classes.presets}>
      {suites.map((suite) => (
        <UnstyledButton
          key={suite.name}
          className={classes.preset}
          aria-pressed={suite === chosen}
          onClick={() => onChoose(suite)}
        >
          <Text span size="sm" fw={600}>
            {suite.title}
          </Text>
          <Text span size="xs" c="dimmed">
            {suite.description}
          </Text>
        </UnstyledButton>
      ))}
    </div>
  );
}

import { Text, UnstyledButton } from "@mantine/core";

import classes from "./run-form.module.css";

interface Preset {
  name: string;
  title: string;
  description: string;
}

interface Props<T> {
  presets: T[];
  chosen: T | undefined;
  onChoose: (preset: T) => void;
}

export function Presets<T extends Preset>({ presets, chosen, onChoose }: Props<T>) {
  return (
    <div role="group" aria-label="Presets" className={classes.presets}>
      {presets.map((preset) => (
        <UnstyledButton
          key={preset.name}
          className={classes.preset}
          aria-pressed={preset === chosen}
          onClick={() => onChoose(preset)}
        >
          <Text span size="sm" fw={600}>
            {preset.title}
          </Text>
          <Text span size="xs" c="dimmed">
            {preset.description}
          </Text>
        </UnstyledButton>
      ))}
    </div>
  );
}

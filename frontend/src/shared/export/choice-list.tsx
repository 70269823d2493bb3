import { Anchor, Checkbox, Group, Stack, Text } from "@mantine/core";

import { Scroller } from "@/shared/components/scroller";

interface Props {
  title: string;
  labels: string[];
  chosen: number[];
  onChange: (chosen: number[]) => void;
}

export function ChoiceList({ title, labels, chosen, onChange }: Props) {
  const all = [...labels.keys()];
  const on = new Set(chosen);
  const toggle = (index: number) =>
    onChange(all.filter((each) => on.has(each) !== (each === index)));
  return (
    <div role="group" aria-label={title} style={{ minWidth: 0 }}>
      <Group gap="xs" mb={6}>
        <Text size="sm" fw={600} flex={1}>
          {title}: {chosen.length} of {labels.length}
        </Text>
        <Anchor component="button" size="xs" onClick={() => onChange(all)}>
          All
        </Anchor>
        <Anchor component="button" size="xs" onClick={() => onChange([])}>
          None
        </Anchor>
      </Group>
      <Scroller
        label={title}
        style={{ maxHeight: 230, border: "1px solid var(--line)", borderRadius: 4 }}
      >
        <Stack gap={6} p="xs">
          {labels.map((label, index) => (
            <Checkbox
              key={index}
              size="xs"
              label={label}
              checked={on.has(index)}
              onChange={() => toggle(index)}
              styles={{ label: { overflowWrap: "anywhere" } }}
            />
          ))}
        </Stack>
      </Scroller>
    </div>
  );
}

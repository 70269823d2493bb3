import { Badge, Group, TextInput } from "@mantine/core";

export function Labels({ labels }: { labels: string[] }) {
  return (
    <Group gap={4}>
      {labels.map((label) => (
        <Badge key={label} variant="default" fw={500}>
          {label}
        </Badge>
      ))}
    </Group>
  );
}

/** The field `labels` of a form. */
export function LabelsInput({ initial = [], error }: { initial?: string[]; error?: string }) {
  return (
    <TextInput
      name="labels"
      label="Labels"
      description="Separate labels with commas. A run can be sent to every agent that has a label."
      placeholder="arm, office"
      defaultValue={initial.join(", ")}
      autoComplete="off"
      autoCapitalize="none"
      error={error}
      data-autofocus
    />
  );
}

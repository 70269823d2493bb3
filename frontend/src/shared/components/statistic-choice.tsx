import { Input, SegmentedControl } from "@mantine/core";

const LABELS = { median: "Median", mean: "Mean", p95: "p95" };
type Statistic = keyof typeof LABELS;

const USUAL = ["median", "mean"] as const;

interface Props {
  choices?: readonly Statistic[];
  value: string;
  disabled?: boolean;
  onChange: (statistic: string) => void;
}

export function StatisticChoice({ choices = USUAL, ...control }: Props) {
  return (
    <Input.Wrapper label="Statistic" labelElement="div">
      <SegmentedControl
        {...control}
        aria-label="Statistic"
        fullWidth
        bg="var(--track)"
        data={choices.map((value) => ({ value, label: LABELS[value] }))}
      />
    </Input.Wrapper>
  );
}

import { Text } from "@mantine/core";

import { PAPER } from "@/shared/lib/chart-style";

interface Standing {
  estimated: boolean;
  flagged: boolean;
}

interface Props {
  at: { x: number; y: number };
  of: Standing;
  colour: string;
}

export function Marker({ at: { x, y }, of, colour }: Props) {
  return (
    <>
      {of.flagged && <circle cx={x} cy={y} r={8} fill="none" stroke="var(--mantine-color-red-6)" />}
      <circle
        cx={x}
        cy={y}
        r={4}
        fill={of.estimated ? PAPER : colour}
        stroke={colour}
        strokeWidth={2}
      />
    </>
  );
}

export function MarkerKey({ of }: { of: Standing[] }) {
  return (
    <Text size="xs" c="dimmed" ta="center" mb="sm">
      {of.some(({ estimated }) => estimated) && "A hollow point is estimated. "}
      {of.some(({ flagged }) => flagged) &&
        "A red ring marks a throttled or disturbed measurement."}
    </Text>
  );
}

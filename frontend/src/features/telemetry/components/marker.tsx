import { Text } from "@mantine/core";
import type { ReactNode } from "react";

import { PAPER } from "@/shared/lib/chart-style";

interface Standing {
  estimated: boolean;
  flagged: boolean;
}

/** Around the origin. */
export function Marker({ of, rim, fill }: { of: Standing; rim: string; fill: string }) {
  return (
    <>
      {of.flagged && <FlagRing />}
      <circle r={4.5} fill={of.estimated ? PAPER : fill} stroke={rim} strokeWidth={2} />
    </>
  );
}

export function FlagRing() {
  return <circle r={8.5} fill="none" stroke="var(--mantine-color-error)" strokeDasharray="2 2" />;
}

export function MarkerKey({ of, children }: { of: Standing[]; children?: ReactNode }) {
  return (
    <Text size="xs" c="dimmed" ta="center" mt={4} mb="sm">
      {children} {of.some(({ estimated }) => estimated) && "A hollow point is estimated. "}
      {of.some(({ flagged }) => flagged) &&
        "A dotted ring marks a throttled or disturbed measurement."}
    </Text>
  );
}

import { Group, Text } from "@mantine/core";

import { isParallel, METHODS } from "../methods";
import type { Method } from "../types";

export const dashesOf = (method: Method) => (isParallel(method) ? "5 3" : undefined);

/** A method's line, as the charts draw it, and its name. */
export function MethodKey({ method, label }: { method: Method; label?: string }) {
  const { title, colour } = METHODS[method];
  return (
    <Group gap={7} wrap="nowrap" display="inline-flex">
      <svg width={21} height={4} aria-hidden style={{ flex: "none" }}>
        <path d="M0 2h21" stroke={colour} strokeWidth={3} strokeDasharray={dashesOf(method)} />
      </svg>
      <Text span inherit>
        {label ?? title}
      </Text>
    </Group>
  );
}

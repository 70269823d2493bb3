import { Tooltip, UnstyledButton } from "@mantine/core";
import type { ReactElement, ReactNode } from "react";

/** A tooltip that the keyboard and a finger reach too. Its child must take focus. */
export function Tip({ label, children }: { label: ReactNode; children: ReactElement }) {
  return (
    <Tooltip
      label={label}
      multiline
      maw={340}
      withArrow
      fz="xs"
      events={{ hover: true, focus: true, touch: true }}
    >
      {children}
    </Tooltip>
  );
}

export function Hint({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <Tip label={label}>
      <UnstyledButton
        fz="inherit"
        td="underline dotted"
        style={{ cursor: "help", textUnderlineOffset: 3 }}
      >
        {children}
      </UnstyledButton>
    </Tip>
  );
}

/** What was not measured is a dash with its reason, never zero. */
export function Missing({ reason }: { reason: string }) {
  return (
    <Tip label={reason}>
      <UnstyledButton
        aria-label={`No value: ${reason}`}
        c="dimmed"
        fz="inherit"
        style={{ cursor: "help" }}
      >
        —
      </UnstyledButton>
    </Tip>
  );
}

import { Anchor, Badge, Group, Popover, Stack, Text, UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { Detail } from "@/shared/components/data-table";
import { Missing, Tip } from "@/shared/components/hint";

import classes from "../readiness.module.css";
import type { Cost, Price, State } from "../types";
import { paint, STATES } from "../wording";

export function StateBadge({ state, size }: { state: State; size?: string }) {
  const { title, colour } = STATES[state];
  if (state === "not_applicable")
    return (
      <Text span inherit c="dimmed">
        {title}
      </Text>
    );
  return (
    <Badge color={colour} size={size}>
      {title}
    </Badge>
  );
}

export function Swatch({ look, children }: { look: typeof STATES.ready; children: ReactNode }) {
  return (
    <span>
      <span aria-hidden className={classes.swatch} style={{ background: paint(look) }} />
      {children}
    </span>
  );
}

/** A figure with its kind of evidence. It opens the list of the measurements behind it. */
export function PriceFigure({ price }: { price: Price }) {
  if (price.text === null) return <Missing reason={price.missing ?? ""} />;
  const text = (
    <span className={price.evidence === "estimated" ? classes.estimated : undefined}>
      {price.text}
    </span>
  );
  return (
    <>
      {price.citations.length === 0 ? (
        text
      ) : (
        <Popover shadow="md" withArrow trapFocus returnFocus>
          <Popover.Target>
            <UnstyledButton fz="inherit" fw="inherit" c="var(--mantine-color-anchor)">
              {text}
            </UnstyledButton>
          </Popover.Target>
          <Popover.Dropdown maw="92vw">
            <Stack gap={4}>
              {price.citations.map(({ what, run_id, measurement_id }, index) => (
                <Anchor
                  key={index}
                  component={Link}
                  size="sm"
                  to={`/runs/${run_id}?measurement=${measurement_id}`}
                >
                  {what}
                </Anchor>
              ))}
            </Stack>
          </Popover.Dropdown>
        </Popover>
      )}
      <Detail>
        {price.evidence}
        {price.within_margin && ", no clear change"}
      </Detail>
    </>
  );
}

type Check = Cost["budgets"][number];

const OUTCOMES: Record<Check["outcome"], [colour: string, words: string]> = {
  within: ["teal", "within"],
  over: ["red", "over"],
  unknown: ["gray", "unknown"],
};

export function BudgetBadge({ check, brief = false }: { check: Check; brief?: boolean }) {
  const [colour, words] = OUTCOMES[check.outcome];
  const whole =
    check.outcome === "unknown" ? `budget ${check.limit}: unknown` : `${words} ${check.limit}`;
  return (
    <Tip label={`The ${check.budget} budget is ${check.limit}. ${check.reason ?? ""}`}>
      <UnstyledButton style={{ cursor: "help" }} lh={1}>
        <Badge color={colour} size="sm" style={{ cursor: "inherit" }}>
          {brief ? `${check.budget} ${check.outcome}` : whole}
        </Badge>
      </UnstyledButton>
    </Tip>
  );
}

export function Legend({ children }: { children: ReactNode }) {
  return (
    <Group gap="md" fz="xs" c="dimmed" style={{ rowGap: 4 }}>
      {children}
    </Group>
  );
}

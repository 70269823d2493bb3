import { Text } from "@mantine/core";

import { Detail } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";

import type { Cell } from "../types";

export function Ours({ cell: { ours, missing } }: { cell: Cell }) {
  if (!ours) return <Missing reason={missing ?? ""} />;
  const detail = ours.evidence === "measured" ? ours.ci95_text : ours.evidence;
  return (
    <>
      <Text span inherit fw={600} td={ours.evidence === "estimated" ? "underline wavy" : undefined}>
        {ours.text}
      </Text>
      {detail && <Detail>{detail}</Detail>}
    </>
  );
}

export function Published({ cell: { published } }: { cell: Cell }) {
  if (!published) return <Missing reason="The paper gives no value." />;
  return (
    <Text span inherit c="dimmed">
      {published.text}
    </Text>
  );
}

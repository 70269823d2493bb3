import { Badge, Code, Text, UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";

import { useDraftNote } from "@/api/get-catalog";
import type { NoiseWarning, Run } from "@/api/types";
import { familyColour } from "@/shared/lib/colours";
import { capitalised, plural } from "@/shared/lib/format";
import { grouped } from "@/shared/lib/lists";
import { rowCounts } from "@/shared/lib/runs";
import { unbroken } from "@/shared/lib/unbroken";

import { Missing, Tip } from "./hint";

const STATUS_COLOURS: Record<Run["status"], string> = {
  queued: "gray",
  running: "indigo",
  finished: "teal",
  failed: "red",
  cancelled: "orange",
};

export function StatusBadge({ status }: { status: Run["status"] }) {
  return <Badge color={STATUS_COLOURS[status]}>{capitalised(status)}</Badge>;
}

/** A green "Finished" would hide that nothing came of it. */
export function RunStatusBadge({ run }: { run: Run }) {
  const { ok, failed } = rowCounts(run);
  return run.status === "finished" && ok === 0 && failed > 0 ? (
    <Badge color="red">Finished with no result</Badge>
  ) : (
    <StatusBadge status={run.status} />
  );
}

export function ProvisionalBadge() {
  return (
    <Badge color="gray" size="sm">
      provisional
    </Badge>
  );
}

export function ImportedBadge() {
  return (
    <Badge color="grape" size="sm">
      imported
    </Badge>
  );
}

/** Nothing, unless the algorithm is the draft of a coming standard. */
export function DraftBadge({ algorithm }: { algorithm: string }) {
  const note = useDraftNote()(algorithm);
  if (!note) return null;
  return (
    <Badge color="gray" size="sm" ml={6} title={note}>
      draft
    </Badge>
  );
}

export function FamilyDot({ family }: { family: string | undefined }) {
  const style = {
    display: "inline-block",
    flex: "none",
    width: 9,
    height: 9,
    marginRight: 7,
    borderRadius: "50%",
  };
  return <span aria-hidden style={{ ...style, background: familyColour(family) }} />;
}

export function CodePath({ path }: { path: string | null }) {
  return path === null ? <Missing reason="The code path was not recorded." /> : <Code>{path}</Code>;
}

/** A name that opens the drawer of its measurement. */
export function DetailsButton(props: { onClick: () => void; children: ReactNode }) {
  return (
    <UnstyledButton
      fz="inherit"
      fw={600}
      c="var(--mantine-color-anchor)"
      aria-haspopup="dialog"
      {...props}
    />
  );
}

/** The same for an algorithm, with its family's colour. */
export function AlgorithmButton({
  of,
  onClick,
}: {
  of: { algorithm: string; family: string };
  onClick: () => void;
}) {
  return (
    <>
      <DetailsButton onClick={onClick}>
        <span style={{ display: "inline-flex", alignItems: "baseline" }}>
          <FamilyDot family={of.family} />
          <span>{unbroken(of.algorithm)}</span>
        </span>
      </DetailsButton>
      <DraftBadge algorithm={of.algorithm} />
    </>
  );
}

// These change the figure itself, so they are named and not just counted.
const SLOWED: Record<string, string> = {
  throttled: "Throttled",
  frequency_capped: "Frequency capped",
  under_voltage: "Under-voltage",
};

export function WarningsButton({
  warnings,
  onClick,
}: {
  warnings: NoiseWarning[];
  onClick: () => void;
}) {
  if (warnings.length === 0) return null;
  // The operations of a sum repeat each other's warnings, so one of each kind is given.
  const kinds = grouped(warnings, ({ code }) => code);
  const evidence = kinds.map(([code, [first, ...alike]]) => (
    <Text key={code} inherit my={2}>
      {first?.evidence}
      {alike.length > 0 && ` (And ${alike.length} like it.)`}
    </Text>
  ));
  return (
    <Tip label={evidence}>
      <UnstyledButton
        fz={12}
        fw={500}
        c="var(--caution)"
        td="underline dotted"
        aria-haspopup="dialog"
        onClick={onClick}
      >
        {warnings.map(({ code }) => SLOWED[code]).find(Boolean) ?? plural(kinds.length, "warning")}
      </UnstyledButton>
    </Tip>
  );
}

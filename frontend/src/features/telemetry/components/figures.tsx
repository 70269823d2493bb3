import { Badge, Group, SegmentedControl, Stack, Text, UnstyledButton } from "@mantine/core";

import { Missing, Tip } from "@/shared/components/hint";
import { Caution } from "@/shared/components/notes";
import { distinct } from "@/shared/lib/lists";
import { oneOf, useUrlState } from "@/shared/lib/url-state";

import type { Basis } from "../lines";
import type { Flag, Provenance } from "../types";
import { FLAG_LABELS, provenance } from "../wording";

interface FigureProps {
  value: number | null | undefined;
  format: (value: number) => string;
  reason: string | undefined;
  of?: Provenance | null;
}

/** A measured figure is plain, an estimate is wavy with its assumption, and a null is a dash. */
export function Figure({ value, format, reason, of }: FigureProps) {
  if (value == null) return <Missing reason={reason ?? "It was not recorded."} />;
  if (of?.evidence !== "estimated") return format(value);
  return (
    <Tip label={`Estimated. ${of.assumption}`}>
      <UnstyledButton
        fz="inherit"
        td="underline wavy"
        aria-label={`Estimated: ${format(value)}. ${of.assumption}`}
        style={{ cursor: "help", textUnderlineOffset: 3 }}
      >
        ~{format(value)}
      </UnstyledButton>
    </Tip>
  );
}

export function Flags({ flags }: { flags: Flag[] }) {
  return (
    <Group gap={4}>
      {flags.map((flag) => (
        <Badge key={flag} size="sm" color={flag === "disturbed" ? "yellow" : "red"}>
          {FLAG_LABELS[flag]}
        </Badge>
      ))}
    </Group>
  );
}

export function Sources({ of }: { of: Provenance[] }) {
  const sensors = distinct(of.map(({ sensor }) => sensor));
  const assumptions = distinct(of.flatMap(({ assumption }) => assumption ?? []));
  const estimates =
    assumptions.length > 2 ? "Point to one for its assumption." : assumptions.join(" ");
  return (
    <Stack gap={4} mb="sm">
      {distinct(of.map(provenance)).map((sentence) => (
        <Text key={sentence} size="sm">
          {sentence}
        </Text>
      ))}
      {assumptions.length > 0 && <Text size="sm">Figures with ~ are estimated. {estimates}</Text>}
      {sensors.length > 1 && (
        <Caution>
          These figures come from different sources, which leave out different things. Compare only
          those of one source.
        </Caution>
      )}
    </Stack>
  );
}

export function useBasis(): Basis {
  const [params] = useUrlState();
  return oneOf(params.get("energy"), ["net"] as const) ?? "gross";
}

export function BasisControl() {
  const [, update] = useUrlState();
  return (
    <SegmentedControl
      aria-label="Energy"
      size="xs"
      data={[
        { value: "gross", label: "Gross" },
        { value: "net", label: "Net of idle" },
      ]}
      value={useBasis()}
      onChange={(basis) => update({ energy: basis === "net" ? basis : null })}
    />
  );
}

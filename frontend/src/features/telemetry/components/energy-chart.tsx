import { Text } from "@mantine/core";

import { LabelledPoints, type LabelledPoint } from "@/shared/charts/labelled-points";
import { useContenderLook } from "@/shared/charts/contenders";
import { Plot } from "@/shared/charts/plot";
import { logAxis } from "@/shared/lib/axis";
import { familyColour } from "@/shared/lib/colours";
import { duration, durationTick, joules, joulesTick } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { Basis, Dot } from "../lines";
import { Marker, MarkerKey } from "./marker";

interface Props {
  dots: Dot[];
  basis: Basis;
  time: string;
}

export default function EnergyChart({ dots, basis, time }: Props) {
  const [, open] = useOpenMeasurement();
  const lookOf = useContenderLook();
  if (dots.length === 0)
    return (
      <Text size="sm" c="dimmed" ta="center" py="lg">
        No net figure: the power was not clearly above idle. Choose Gross.
      </Text>
    );
  const height = dots.length > 14 ? 520 : 360;
  const points = dots.map((dot): LabelledPoint => {
    const own = familyColour(dot.family);
    const { line, point } = dot.contender ? lookOf(dot.contender) : { line: own, point: own };
    return {
      key: dot.key,
      x: dot.ns,
      y: dot.joules,
      label: dot.label,
      description: `${dot.description}: ${duration(dot.ns)}, ${dot.estimated ? "about " : ""}${joules(dot.joules)}`,
      symbol: <Marker of={dot} rim={line} fill={point} />,
      onOpen: () => open(dot.measurementId),
    };
  });
  const [times, energies] = [dots.map((dot) => dot.ns), dots.map((dot) => dot.joules)];
  return (
    <>
      <Plot
        label="Time against energy"
        height={height}
        top={20}
        x={(length) => ({ ...logAxis(times, length / 80, 0.15), title: time, tick: durationTick })}
        y={{
          ...logAxis(energies, height / 50, 0.1),
          title: `Energy, ${basis === "net" ? "net of idle" : "gross"}`,
          tick: joulesTick,
        }}
      >
        {(scales) => <LabelledPoints points={points} scales={scales} />}
      </Plot>
      <MarkerKey of={dots}>
        {dots.some(({ contender }) => contender) &&
          "A point's outline shows the key exchange, and its fill shows the signature."}
      </MarkerKey>
    </>
  );
}

import { Text } from "@mantine/core";

import { seriesColour } from "@/shared/lib/colours";

import type { Processor, ResourceFigure } from "../types";
import { count, figureText } from "../wording";
import classes from "./qubit-scale.module.css";

interface Props {
  label: string;
  needs: { model: string; speculative: boolean; figure: ResourceFigure }[];
  hardware: Processor[];
}

/** One kind of qubit alone. The scale is logarithmic, so each figure is a dot and not a bar. */
export function QubitScale({ label, needs, hardware }: Props) {
  const lines = [
    ...needs.map(({ model, speculative, figure }) => ({
      name: model,
      value: figure.value,
      text: figureText(figure),
      tone: speculative ? "speculative" : "need",
    })),
    ...hardware.map(({ name, qubits }) => ({
      name,
      value: qubits,
      text: count(qubits),
      tone: "hardware",
    })),
  ];
  const exponents = lines.map(({ value }) => Math.log10(value));
  const [low, high] = [Math.floor(Math.min(...exponents)), Math.ceil(Math.max(...exponents))];
  const left = (exponent: number) => `${((exponent - low) / (high - low)) * 100}%`;
  return (
    <div role="list" aria-label={label} className={classes.chart}>
      {lines.map(({ name, value, text, tone }) => (
        <div role="listitem" key={name} data-tone={tone}>
          <Text size="sm">{name}</Text>
          <span className={classes.track}>
            <span
              className={classes.dot}
              style={{
                left: left(Math.log10(value)),
                color: seriesColour(tone === "hardware" ? 1 : 0),
              }}
            />
          </span>
          <Text size="sm" ta="right" fw={600}>
            {text}
          </Text>
        </div>
      ))}
      <div aria-hidden>
        <span />
        <span className={classes.axis}>
          {Array.from({ length: high - low + 1 }, (_, index) => low + index).map((exponent) => (
            <span key={exponent} style={{ left: left(exponent) }}>
              10<sup>{exponent}</sup>
            </span>
          ))}
        </span>
        <Text fz={11} c="dimmed" ta="right">
          qubits
        </Text>
      </div>
    </div>
  );
}

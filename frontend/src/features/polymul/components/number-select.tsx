import { NativeSelect } from "@mantine/core";

import { exact } from "@/shared/lib/format";

interface Props {
  label: string;
  choices: number[];
  value: number;
  unit?: string;
  onChange: (value: number) => void;
}

export function NumberSelect({ label, choices, value, unit = "", onChange }: Props) {
  return (
    <NativeSelect
      label={label}
      miw={110}
      data={choices.map((each) => ({ value: String(each), label: exact(each) + unit }))}
      value={value}
      onChange={(event) => onChange(Number(event.currentTarget.value))}
    />
  );
}

/** The one that the address names, or else the preferred one, or else the first. */
export function picked(choices: number[], text: string | null, preferred?: number): number {
  const named = choices.find((each) => String(each) === text);
  return named ?? choices.find((each) => each === preferred) ?? choices[0] ?? 0;
}

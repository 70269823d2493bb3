import { Progress, type ProgressProps } from "@mantine/core";

interface Props extends Omit<ProgressProps, "value"> {
  /** From 0 to 1. */
  share: number;
  label?: string;
}

/** Not animated, since the browser may be using the cores that are being measured. */
export function JobProgress({ share, label = "Progress", ...layout }: Props) {
  return (
    <Progress
      {...layout}
      value={Math.floor(100 * share)}
      transitionDuration={0}
      aria-label={label}
    />
  );
}

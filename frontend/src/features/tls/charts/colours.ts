// All suit both colour schemes. The baseline is muted, so that it reads as a landmark.
export const BASELINE_COLOUR = "#8590a0";
export const SERIES_COLOURS = [
  "#3b74e8",
  "#ec7a1c",
  "#0fa085",
  "#c850c8",
  "#c9a20a",
  "#e2574c",
  "#1fb0cf",
] as const;
export const [MAIN_COLOUR, ALERT_COLOUR] = SERIES_COLOURS;

/** The form's numbers, from what was typed. */

import { exact, parseWhole } from "@/shared/lib/format";
import { splitNumbers } from "@/shared/lib/number-lists";
import type { Problems } from "@/shared/run-form/use-run-draft";

import { CROSSOVERS, REPETITIONS } from "./presets";
import RANGES from "./ranges.json";

export const FIELDS = [
  [
    "degrees",
    "Degrees",
    CROSSOVERS.degrees.join(", "),
    `The size n of the polynomial ring, up to ${exact(Math.max(...RANGES.degrees))}.`,
  ],
  [
    "loads",
    "Background loads (%)",
    "0",
    "The load runs on the other cores. One is always kept free.",
  ],
  ["threads", "Threads", "Every core, up to 7", "Give one or more thread counts, each at least 2."],
  ["load_cores", "Cores to load", "All but one", "Give core numbers. The first core is 0."],
  [
    "iterations",
    "Iterations per row",
    "Automatic",
    "Leave it empty under load, or a row may end too soon to be affected.",
  ],
  [
    "repetitions",
    "Repetitions",
    String(REPETITIONS),
    "Each is a fresh process. More of them give narrower intervals.",
  ],
] as const;
type Field = (typeof FIELDS)[number][0];

/** These only settle what a comma means. A test holds them to the limits of the server's spec. */
const LIST_RANGES: Partial<Record<Field, number[]>> = RANGES;

const isWhole = (text: string) => parseWhole(text) < 1e9;

function split(text: string, range: number[] | undefined): { items: string[]; problem?: string } {
  if (!range) return { items: text.trim() ? [text] : [] };
  const [least = 0, most = 0] = range;
  // A space separates too, except before a group of thousands such as 048.
  return splitNumbers(
    text.replaceAll("%", "").replace(/(\d)\s+(?=\d)(?!0\d)/g, "$1, "),
    (each) => parseWhole(each) >= least && parseWhole(each) <= most,
  );
}

export function readFields(params: URLSearchParams) {
  const lists: Partial<Record<Field, number[]>> = {};
  const problems: Problems = {};
  for (const [name, label] of FIELDS) {
    const range = LIST_RANGES[name];
    const { items, problem } = split(params.get(name) ?? "", range);
    if (problem) problems[name] = problem;
    else if (!items.every(isWhole))
      problems[name] =
        `${label}: give ${range ? "whole numbers, separated by commas" : "one whole number"}.`;
    else if (items.length > 0) lists[name] = items.map(parseWhole);
  }
  return { lists, problems };
}

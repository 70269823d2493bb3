/** Sentences and choices drawn from an analysis. The statistics are the server's. */

import { exact, plural, significant } from "@/shared/lib/format";

import { clientsText } from "../quantities";
import type { Entry, Scenario, Site, SweepLine, WindowChart } from "../types";
import { absenceOf, shortfallOf } from "../wording";

const LIST = new Intl.ListFormat("en-GB");

/** The pairing that is clearly slower than the baseline by the most. */
export function costliest({ entries }: Scenario): Entry | undefined {
  return entries
    .filter((entry) => entry.versus_baseline?.verdict === "slower")
    .toSorted((a, b) => (b.added_ns ?? 0) - (a.added_ns ?? 0))[0];
}

/** The one to open on: where a pairing adds the most time, or else the first with an answer. */
export function leadingScenario(scenarios: Scenario[]): Scenario | undefined {
  const cost = (scenario: Scenario) =>
    costliest(scenario)?.added_ns ?? (scenario.headline ? 0 : -1);
  return scenarios.toSorted((a, b) => cost(b) - cost(a))[0];
}

/** What the times do not show. Null if every connection of every cell completed. */
export function troubleOf(entries: Entry[]): string | null {
  const cells = (kind: string) => entries.filter((entry) => absenceOf(entry) === kind).length;
  const partial = entries.filter((entry) => entry.status === "ok" && shortfallOf(entry));
  const lost = partial.reduce((sum, { attempted, completed }) => sum + attempted - completed, 0);
  const absent = [
    cells("Failed") > 0 && `${exact(cells("Failed"))} failed`,
    cells("Skipped") > 0 && `${exact(cells("Skipped"))} skipped for the time budget`,
    cells("Unsupported") > 0 && `${exact(cells("Unsupported"))} unsupported`,
  ].filter((part) => part !== false);
  const sentences = [
    absent.length > 0 && `Of ${plural(entries.length, "cell")}: ${LIST.format(absent)}.`,
    lost > 0 &&
      `The times leave out ${plural(lost, "connection")} that failed, in ${plural(partial.length, "measured cell")}.`,
  ];
  return sentences.filter(Boolean).join(" ") || null;
}

export function siteAnswer(site: Site, name: string, quantumSafe: (group: string) => boolean) {
  const safe = site.accepted_groups.filter(quantumSafe);
  const tried = site.refused_groups.filter(quantumSafe).length;
  const accepts =
    safe.length > 0
      ? `${name} accepts post-quantum key exchange: ${LIST.format(safe)}.`
      : tried > 0
        ? `${name} refused ${plural(tried, "post-quantum key exchange")} and accepted none.`
        : `${name} accepts ${LIST.format(site.accepted_groups)}.`;
  return site.accepted_groups.length > 1 ? `${accepts} ${preferenceOf(site)}` : accepts;
}

function preferenceOf({ preferred_group, follows_client_order }: Site): string {
  if (preferred_group) return `It prefers ${preferred_group}.`;
  return follows_client_order
    ? "It takes whichever the client lists first."
    : "It would not say which it prefers.";
}

export function saturationOf({ points, saturation }: SweepLine): string | null {
  const rates = points.flatMap((point) => point.handshakes_per_second ?? []);
  const last = points.at(-1);
  if (rates.length < 2 || !last) return null;
  const peak = `${significant(Math.max(...rates))} connections a second`;
  return saturation === null
    ? `is still rising at ${clientsText(last.x)}, with ${peak}`
    : `saturates at ${clientsText(saturation)}, and peaks at ${peak}`;
}

export function overflowOf({ sizes, initial_window_bytes }: WindowChart): string {
  const over = sizes.filter(({ overflows }) => overflows).length;
  const window = `the initial window of ${exact(initial_window_bytes)} bytes`;
  if (over === 0) return `Every server flight fits in ${window}.`;
  return `${exact(over)} of ${plural(sizes.length, "server flight")} ${over === 1 ? "overflows" : "overflow"} ${window}, and so ${over === 1 ? "waits" : "wait"} for an acknowledgement.`;
}

// A ratio this far from 1 gets the strongest tint.
export const FULL_TINT_RATIO = 8;

/** A share from 0 to 1, negative when faster. The scale is fixed, so that runs look alike. */
export function heatOf({ versus_baseline: versus }: Entry): number {
  if (versus?.verdict !== "slower" && versus?.verdict !== "faster") return 0;
  return Math.max(-1, Math.min(1, Math.log(versus.ratio) / Math.log(FULL_TINT_RATIO)));
}

/** What to say of a scenario in which no pairing is clearly slower. */
export function withoutCost({ entries }: Scenario): string {
  const verdicts = entries.flatMap((entry) => entry.versus_baseline?.verdict ?? []);
  if (verdicts.length === 0) return troubleOf(entries) ?? "Nothing to compare";
  return verdicts.includes("not_enough_data") ? "Not enough data" : "None is clearly slower";
}

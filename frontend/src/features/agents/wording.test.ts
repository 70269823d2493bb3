import { expect, test } from "vitest";

import { AGENT } from "@/testing/fixtures";

import { byCodePath, fleetSummary, parseLabels, standings } from "./wording";

test("a pause does not hide that an agent is still measuring, or is offline", () => {
  expect(standings({ ...AGENT, paused: true })).toEqual(["paused"]);
  expect(standings({ ...AGENT, paused: true, state: "busy" })).toEqual(["paused", "busy"]);
  expect(standings({ ...AGENT, paused: true, state: "offline" })).toEqual(["paused", "offline"]);
  expect(standings({ ...AGENT, paused: true, revoked: true })).toEqual(["revoked"]);
});

test("the summary counts each agent once, and leaves out the revoked", () => {
  const paused = { ...AGENT, paused: true, state: "busy" as const };
  expect(fleetSummary([paused, AGENT, { ...AGENT, revoked: true }, AGENT])).toBe(
    "2 online · 1 paused",
  );
});

test("algorithms are grouped by code path, the commonest first", () => {
  expect(byCodePath({ HQC: "portable", Kyber: "neon", Falcon: "neon" })).toEqual([
    ["neon", ["Kyber", "Falcon"]],
    ["portable", ["HQC"]],
  ]);
});

test("labels are split on commas and spaces", () => {
  expect(parseLabels(" Arm,, office arm ")).toEqual(["arm", "office"]);
  expect(parseLabels("")).toEqual([]);
});

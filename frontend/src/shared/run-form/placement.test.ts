import { expect, test } from "vitest";

import { AGENT } from "@/testing/fixtures";

import { measuringAgents, placementProblems, readPlacement, type Needs } from "./placement";

const NO_EMULATION = {
  name: "link-emulation",
  title: "Link emulation",
  available: false,
  detail: "There are no user namespaces.",
  remedy: "Enable them.",
};
const FLEET = [
  { ...AGENT, capabilities: [NO_EMULATION], labels: ["lab"] },
  { ...AGENT, name: "pi", labels: ["arm", "lab"] },
];
const PLAIN: Needs = { workload: "tls" };

function place(query: string, needs = PLAIN) {
  const placement = readPlacement(new URLSearchParams(query), FLEET, needs);
  return {
    names: measuringAgents(placement, FLEET).map(({ name }) => name),
    problems: placementProblems(placement, FLEET, needs),
  };
}

test("no agent parameter means the default, and an empty one means none", () => {
  expect(place("")).toEqual({ names: ["desk"], problems: {} });
  expect(place("agent=").problems).toEqual({ agents: "Choose at least one agent." });
});

test("the default is an agent that can take the run, and a named one that cannot is refused", () => {
  const needs = { ...PLAIN, capabilities: ["link-emulation"] };
  expect(place("", needs).names).toEqual(["pi"]);
  expect(place("agent=desk", needs).problems).toEqual({ agents: "desk cannot take this run." });
});

test("labels choose the agents that have all of them", () => {
  expect(place("label=lab").names).toEqual(["desk", "pi"]);
  expect(place("label=lab&label=arm").names).toEqual(["pi"]);
  expect(place("label=gpu").problems).toHaveProperty("labels");
});

test("the server is never one of its own clients, and counts only where the spec takes one", () => {
  const needs = { ...PLAIN, serverCapabilities: [] };
  expect(place("label=lab&agent=desk&server=desk", needs).names).toEqual(["pi"]);
  expect(place("", needs).problems).toEqual({ server_agent: "Choose the agent that serves." });
  expect(place("agent=desk&server=desk").names).toEqual(["desk"]);
});

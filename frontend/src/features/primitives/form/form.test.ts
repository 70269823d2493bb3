import { expect, test } from "vitest";

import { AGENT, CATALOG, QUICK } from "@/testing/fixtures";
import { newRunPath } from "@/shared/lib/runs";

import { formErrors, matchingSuite, readForm, toSpec } from "./form";
import { supportFor } from "./support";

const formOf = (query: string) => readForm(new URLSearchParams(query));
const fixed = (iterations: string) =>
  formOf(`algorithm=X25519&sampling=fixed&iterations=${iterations}`);

test.each(["", "0", "-5", "1.5", "1,5", "0,125", "1.000", "1000001", "1e99", "many"])(
  "%j iterations are refused",
  (text) => {
    expect(formErrors(fixed(text), CATALOG.limits).iterations).toContain("limit of 1,000,000");
  },
);

test("the limit itself is accepted, as it is written in the message", () => {
  expect(formErrors(fixed("1,000,000"), CATALOG.limits)).toEqual({});
  expect(toSpec(fixed("1,000,000")).iterations).toBe(1_000_000);
});

test("only the chosen way of sampling is sent", () => {
  expect(toSpec(formOf("iterations=5&seconds=30"))).toMatchObject({
    iterations: null,
    max_seconds: 30,
  });
  expect(toSpec(formOf("sampling=fixed&iterations=5&seconds=30"))).toMatchObject({
    iterations: 5,
    max_seconds: null,
  });
});

test("a preset survives the trip through the URL", () => {
  const form = formOf(newRunPath(QUICK.spec).split("?")[1]!);
  expect({ ...toSpec(form), seed: null }).toEqual(QUICK.spec);
  expect(matchingSuite(form, [QUICK])).toBe(QUICK);
});

test("support follows the chosen implementations and agents", () => {
  const pi = { ...AGENT, name: "pi", implementations: AGENT.implementations.slice(1) };
  expect(supportFor("ML-KEM-768", [AGENT, pi], [])).toEqual({
    offers: [{ implementation: "liboqs", codePaths: ["avx2"] }],
    lacking: ["pi"],
    unsupported: false,
  });
  expect(supportFor("ML-KEM-768", [AGENT], ["aws-lc"]).unsupported).toBe(true);
  expect(supportFor("ML-KEM-768", [{ ...AGENT, implementations: [] }], []).unsupported).toBe(false);
});

import { expect, test } from "vitest";

import type { Run } from "@/api/types";

import { pollInterval, progressOf, stageOf } from "./runs";

const run = (status: Run["status"], ok: number) =>
  ({ status, jobs: [{ status, attempt: 1, rows: { ok, failed: 0, unsupported: 0 } }] }) as Run;

test("polling is eager only while the first rows are near, and ends with the run", () => {
  expect(pollInterval(run("running", 0), 1)).toBe(100);
  expect(pollInterval(run("running", 3), 2)).toBe(1000);
  expect(pollInterval(run("queued", 0), 41)).toBe(1000);
  expect(pollInterval(run("cancelled", 0), 1)).toBe(false);
});

test("results are read anew at the first rows and at the end, and not for each row", () => {
  expect(stageOf(run("running", 3))).not.toEqual(stageOf(run("running", 0)));
  expect(stageOf(run("running", 6))).toEqual(stageOf(run("running", 3)));
  expect(stageOf(run("finished", 6))).not.toEqual(stageOf(run("running", 6)));
});

test("a server's job is no part of a run's progress", () => {
  const jobs = [
    { role: "client", progress: 0.1 },
    { role: "server", progress: 0.9 },
  ];
  expect(progressOf({ jobs } as Run)).toBe(0.1);
});

import { screen, within } from "@testing-library/react";
import { expect, test } from "vitest";

import { aMeasurement, aRun } from "@/testing/fixtures";
import { openApp } from "@/testing/open-app";

test("a job whose agent is offline says that it is waiting for it", async () => {
  openApp("/runs/7", {
    "GET /api/runs/7": aRun({ agent_online: false }),
    "GET /api/runs/7/measurements": [],
  });
  expect(await screen.findByText("Waiting for desk, which is offline.")).toBeVisible();
});

test("provisional, missing, failed and unsupported each read differently", async () => {
  openApp("/runs/7", {
    "GET /api/runs/7": aRun({ status: "running" }),
    "GET /api/runs/7/measurements": [
      aMeasurement(1, { median_ns: 17_040, missing: { median_cycles: "There is no counter." } }),
      aMeasurement(2, { algorithm: "HQC-128", status: "failed", error: "the secrets differ" }),
      aMeasurement(3, {
        algorithm: "MAYO-1",
        status: "unsupported",
        error: "MAYO-1 on liboqs: it is not built",
      }),
    ],
  });
  const timed = await screen.findByRole("row", { name: /ML-KEM-768/ });
  expect(timed).toHaveTextContent(/17\.0 µs.*provisional/);
  expect(within(timed).getByLabelText("No value: There is no counter.")).toHaveTextContent("—");
  expect(screen.getByRole("row", { name: /HQC-128/ })).toHaveTextContent(
    /Failed: the secrets differ$/,
  );
  expect(screen.queryByRole("row", { name: /MAYO-1/ })).toBeNull();
  expect(screen.getByText("1 unsupported row").parentElement).toHaveTextContent(
    /rowMAYO-1 on liboqs: it is not built$/,
  );
});

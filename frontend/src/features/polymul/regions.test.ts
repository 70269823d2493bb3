import { expect, test } from "vitest";

import { regions } from "./regions";
import type { RuleTable } from "./types";

const table: RuleTable = {
  hysteresis_percent: 5,
  bands: [
    { free_cores: 1, from_degree: 1, steps: [{ from_load: 0, method: "ntt" }] },
    { free_cores: 2, from_degree: 1, steps: [{ from_load: 0, method: "schoolbook" }] },
    { free_cores: 2, from_degree: 100, steps: [{ from_load: 0, method: "karatsuba" }] },
    {
      free_cores: 2,
      from_degree: 900,
      steps: [
        { from_load: 0, method: "toom4-parallel" },
        { from_load: 35, method: "toom4" },
      ],
    },
  ],
};

test("regions tile the degrees drawn, for one number of free cores", () => {
  expect(regions(table, 2, [200, 5000])).toEqual([
    { method: "karatsuba", degrees: [200, 900], loads: [0, 100] },
    { method: "toom4-parallel", degrees: [900, 5000], loads: [0, 35] },
    { method: "toom4", degrees: [900, 5000], loads: [35, 100] },
  ]);
});

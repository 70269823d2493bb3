import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";

import { createQueryClient } from "@/api/query-client";

import type { Warning } from "./get-warnings";
import { WarningBanner } from "./warning-banner";

function lowDisk(agent: string): Warning {
  const summary = `The disk of the agent ${agent} is nearly full`;
  return { kind: "disk", severity: "warning", summary, remedy: "Free some space.", agent };
}

test("it says what to do about the most urgent, and keeps a fleet's others a click away", async () => {
  const expired: Warning = {
    kind: "certificate",
    severity: "critical",
    summary: "The certificate expired",
    remedy: "Renew `--tls-cert`.",
    agent: null,
  };
  vi.stubGlobal("fetch", async () => Response.json([expired, ...["a", "b", "c"].map(lowDisk)]));
  render(
    <MantineProvider env="test">
      <QueryClientProvider client={createQueryClient()}>
        <WarningBanner />
      </QueryClientProvider>
    </MantineProvider>,
  );
  expect(await screen.findByRole("alert")).toHaveTextContent("expiredRenew --tls-cert.");
  expect(screen.getAllByRole("note")).toHaveLength(1);
  await userEvent.click(screen.getByRole("button", { name: "Show 2 more warnings" }));
  expect(screen.getAllByRole("note")).toHaveLength(3);
});

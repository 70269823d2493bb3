import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";

import { AGENT, aRun } from "@/testing/fixtures";
import { openApp, refusal } from "@/testing/open-app";
import { TLS_ESTIMATE, TLS_OPTIONS, TLS_SPEC } from "@/testing/tls-fixtures";

const ROUTES = {
  "GET /api/tls/options": TLS_OPTIONS,
  "POST /api/tls/estimate": TLS_ESTIMATE,
  "POST /api/runs": refusal("not now"),
};
const runButton = () => screen.findByRole("button", { name: "Run" });
const runsAmong = (posted: unknown[]) => posted.filter((body) => "spec" in (body as object));

test("an agent that cannot emulate says why and how to fix it, and is sent nothing", async () => {
  const emulation = {
    name: "link-emulation",
    title: "Emulating links",
    available: false,
    detail: "No user namespaces.",
    remedy: "Enable them.",
  };
  const { user, posted } = openApp("/runs/new?workload=tls&link=lte", {
    ...ROUTES,
    "GET /api/agents": [{ ...AGENT, capabilities: [emulation] }],
  });
  await user.click(await runButton());
  expect(screen.getByText("Emulating links: No user namespaces. Enable them.")).toBeVisible();
  expect(screen.getByRole("alert")).toHaveTextContent("desk cannot take this run.");
  expect(runsAmong(posted)).toEqual([]);
});

test("agent to agent sends the server apart from the client", async () => {
  const { user, posted } = openApp("/runs/new?workload=tls&network=agents", {
    ...ROUTES,
    "GET /api/agents": [AGENT, { ...AGENT, name: "pi" }],
  });
  const servers = within(await screen.findByRole("radiogroup", { name: "Server" }));
  await user.click(servers.getByRole("radio", { name: /desk/ }));
  await user.click(await runButton());
  await screen.findByText("Not now");
  expect(runsAmong(posted)).toMatchObject([
    { spec: { two_agents: true }, agents: ["pi"], server_agent: "desk" },
  ]);
});

test("editing a site's run keeps its CA, which the address does not hold", async () => {
  const target = { host: "a.test", port: 443, path: "/", server_name: null, ca_pem: "PEM" };
  openApp("/runs/new?workload=tls&from=7&network=target&host=a.test", {
    ...ROUTES,
    "GET /api/runs/7": aRun({ status: "finished" }, { ...TLS_SPEC, target }),
  });
  const field = await screen.findByRole("textbox", { name: /CA certificates/ });
  await waitFor(() => expect(field).toHaveValue("PEM"));
});

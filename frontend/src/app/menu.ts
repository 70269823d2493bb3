import type { Role } from "@/api/identity";

export interface MenuPage {
  to: string;
  label: string;
  purpose: string;
  /** Hidden from anyone with a lesser role. */
  needs?: Role;
}

/** The pages, by the job that they serve. */
export const MENU: Record<string, MenuPage[]> = {
  Measure: [
    {
      to: "/runs/new",
      label: "New run",
      purpose: "Time algorithms or handshakes, or scan servers.",
      needs: "member",
    },
    { to: "/runs", label: "Runs", purpose: "Follow a run, or find an earlier one." },
    {
      to: "/import",
      label: "Import",
      purpose: "Add results from a file or another tool.",
      needs: "member",
    },
  ],
  Compare: [
    { to: "/compare", label: "Side by side", purpose: "Compare each algorithm with a baseline." },
    { to: "/compare/history", label: "History", purpose: "See how a time changes between runs." },
    { to: "/compare/publish", label: "For a paper", purpose: "Download tables and figures." },
    { to: "/compare/saved", label: "Saved", purpose: "Open a comparison that was saved." },
  ],
  Plan: [
    {
      to: "/readiness",
      label: "Readiness",
      purpose: "See what to migrate, by when and at what cost.",
    },
    {
      to: "/quantum/resources",
      label: "Quantum threat",
      purpose: "See what breaking today's keys would take.",
    },
  ],
  "Reproduce a paper": [
    { to: "/studies", label: "Studies", purpose: "Test a paper's claims on your machines." },
    {
      to: "/orchestrator",
      label: "Orchestrator",
      purpose: "Choose how to multiply polynomials under load.",
    },
  ],
  Manage: [
    { to: "/agents", label: "Agents", purpose: "See the machines that measure." },
    {
      to: "/admin/people",
      label: "People",
      purpose: "Add accounts and set roles.",
      needs: "admin",
    },
    { to: "/admin/audit", label: "Audit trail", purpose: "See who changed what.", needs: "admin" },
  ],
};

/** The page that a path belongs under. The longest match wins, so /runs/new is not under Runs. */
export function pageAt(pathname: string): MenuPage | undefined {
  return Object.values(MENU)
    .flat()
    .filter(({ to }) => `${pathname}/`.startsWith(`${to}/`))
    .toSorted((a, b) => b.to.length - a.to.length)[0];
}

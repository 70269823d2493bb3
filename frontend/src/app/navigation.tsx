import { Link, useLocation } from "react-router";

import type { Role } from "@/api/identity";

import classes from "./layout.module.css";

export interface NavigationEntry {
  to: string;
  label: string;
  /** Other paths whose pages belong under it. */
  covers?: string[];
  /** Hidden from anyone with a lesser role. */
  needs?: Role;
}

export function Navigation({ entries }: { entries: NavigationEntry[] }) {
  const { pathname } = useLocation();
  if (entries.length === 0) return null;
  const holds = (path: string) => `${pathname}/`.startsWith(`${path}/`);
  const current =
    entries.find(({ to }) => holds(to)) ?? entries.find(({ covers }) => covers?.some(holds));
  return (
    <nav aria-label="Main" className={classes.navigation}>
      {entries.map((entry) => (
        <Link key={entry.to} to={entry.to} aria-current={entry === current ? "page" : undefined}>
          {entry.label}
        </Link>
      ))}
    </nav>
  );
}

import { Link, useLocation } from "react-router";

import type { Role } from "@/api/identity";

import classes from "./layout.module.css";

export interface NavigationEntry {
  to: string;
  label: string;
  /** Hidden from anyone with a lesser role. */
  needs?: Role;
}

export function Navigation({ entries }: { entries: NavigationEntry[] }) {
  const { pathname } = useLocation();
  if (entries.length === 0) return null;
  return (
    <nav aria-label="Main" className={classes.navigation}>
      {entries.map(({ to, label }) => (
        <Link
          key={to}
          to={to}
          aria-current={`${pathname}/`.startsWith(`${to}/`) || pathname === to ? "page" : undefined}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

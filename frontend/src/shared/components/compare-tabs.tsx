import { Link } from "react-router";

import { useUrlState, withParams } from "@/shared/lib/url-state";

import classes from "./tabs.module.css";

const TABS = [
  ["/compare", "Side by side"],
  ["/compare/history", "History"],
  ["/compare/publish", "For a paper"],
  ["/compare/saved", "Saved"],
] as const;

/** Links, since each is a page with an address of its own. */
export function CompareTabs({ current }: { current: (typeof TABS)[number][0] }) {
  const [params] = useUrlState();
  const kind = params.get("kind") === "handshake" ? "?kind=handshake" : "";
  // These two show the same comparison, so every choice carries over.
  const alike = ["/compare", "/compare/publish"];
  const runs = params.getAll("run");
  const choices = withParams(params, { measurement: null, run: runs.length > 1 ? null : runs });
  const search = (path: string) =>
    alike.includes(current) && alike.includes(path) && current !== path ? `?${choices}` : kind;
  return (
    <nav aria-label="Ways to compare" className={classes.links}>
      {TABS.map(([path, label]) => (
        <Link
          key={path}
          className={classes.tab}
          to={path + search(path)}
          aria-current={path === current ? "page" : undefined}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

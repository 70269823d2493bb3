import { Stack, Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";

import { withParams } from "@/shared/lib/url-state";

import classes from "./tabs.module.css";

export interface PageTab {
  /** Its value of `tab` in the address. */
  name: string;
  label: string;
  content: ReactNode;
}

/** The first tab is the default, and a false one is left out. Back returns to the tab before. */
export function PageTabs({ label, tabs }: { label: string; tabs: (PageTab | false)[] }) {
  const [params, setParams] = useSearchParams();
  const offered = tabs.filter((tab) => tab !== false);
  const open = offered.find(({ name }) => name === params.get("tab")) ?? offered[0];
  if (!open) return null;
  const choose = (name: string | null) => {
    if (name !== open.name)
      setParams(withParams(params, { tab: name === offered[0]?.name ? null : name }));
  };
  return (
    <Tabs value={open.name} onChange={choose} classNames={{ tab: classes.tab }}>
      <Tabs.List aria-label={label}>
        {offered.map(({ name, label }) => (
          <Tabs.Tab key={name} value={name}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel key={open.name} value={open.name} pt="lg">
        <Stack gap="lg">{open.content}</Stack>
      </Tabs.Panel>
    </Tabs>
  );
}

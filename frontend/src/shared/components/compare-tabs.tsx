import { Tabs } from "@mantine/core";
import { useNavigate } from "react-router";

const TABS = [
  ["/compare", "Side by side"],
  ["/compare/history", "History"],
  ["/compare/saved", "Saved"],
] as const;

export function CompareTabs({ current }: { current: (typeof TABS)[number][0] }) {
  const navigate = useNavigate();
  return (
    <Tabs value={current} activateTabWithKeyboard={false} mt={-8}>
      <Tabs.List aria-label="Ways to compare">
        {TABS.map(([path, label]) => (
          <Tabs.Tab key={path} value={path} onClick={() => void navigate(path)}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
    </Tabs>
  );
}

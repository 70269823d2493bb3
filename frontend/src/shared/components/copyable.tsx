import { Button, Group, Text } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { useRef, useState } from "react";

import classes from "./copyable.module.css";
import { Scroller } from "./scroller";

const OUTCOMES = { copied: "Copied", selected: "Selected: copy it by hand" };

/** A command or a secret, with a button that copies it. */
export function Copyable({ title, text }: { title: string; text: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES | null>(null);
  const forget = useTimeout(() => setOutcome(null), 3000);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      // A page served by plain HTTP has no clipboard API.
      if (block.current) window.getSelection()?.selectAllChildren(block.current);
      setOutcome(document.execCommand("copy") ? "copied" : "selected");
    }
    forget.start();
  }

  return (
    <div role="group" aria-label={title}>
      <Group justify="space-between" mb={4} wrap="nowrap">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Button
          variant="default"
          size="compact-xs"
          flex="none"
          aria-live="polite"
          onClick={() => void copy()}
        >
          {outcome ? OUTCOMES[outcome] : "Copy"}
        </Button>
      </Group>
      <Scroller label={title} className={classes.block}>
        <pre ref={block}>{text}</pre>
      </Scroller>
    </div>
  );
}

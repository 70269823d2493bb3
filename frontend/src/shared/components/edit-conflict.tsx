import { Alert, SimpleGrid, Stack, Text } from "@mantine/core";
import { useEffect, useRef, type ReactNode } from "react";

import type { Difference } from "@/shared/lib/shared-edit";

interface Props {
  differences: Difference[];
  title?: string;
  /** What to do next. */
  children?: ReactNode;
}

/** What someone else saved, beside what this user tried to. */
export function EditConflict({
  differences,
  title = "Not saved: it was changed while you were editing",
  children,
}: Props) {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => notice.current?.focus(), []);
  const clash = differences.some(({ saved, mine = saved }) => mine !== saved);
  return (
    <Alert ref={notice} tabIndex={-1} color="orange" title={title} style={{ outline: "none" }}>
      <Stack gap="xs">
        {differences.map(({ label, saved, mine }) => (
          <SimpleGrid key={label} cols={mine === undefined ? 1 : 2} spacing="xs">
            <Version heading={`${label}, as saved`} text={saved} />
            {mine !== undefined && <Version heading={`${label}, yours`} text={mine} />}
          </SimpleGrid>
        ))}
        <Text size="sm">
          {children ??
            (clash
              ? "The form still has your version. Copy into it what you want to keep, because saving again replaces the saved version."
              : "The form now has both changes. Check it and save again.")}
        </Text>
      </Stack>
    </Alert>
  );
}

function Version({ heading, text }: { heading: string; text: string }) {
  return (
    <Stack gap={2}>
      <Text size="xs" fw={600}>
        {heading}
      </Text>
      <Text
        role="group"
        aria-label={heading}
        tabIndex={0}
        size="sm"
        p={6}
        mah={180}
        flex="1 1 auto"
        bdrs="sm"
        bg="var(--mantine-color-body)"
        fs={text ? undefined : "italic"}
        style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", overflowY: "auto" }}
      >
        {text || "empty"}
      </Text>
    </Stack>
  );
}

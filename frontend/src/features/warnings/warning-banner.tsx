import { Alert, Button, Stack } from "@mantine/core";
import { useState } from "react";

import { WithCode } from "@/shared/components/with-code";

import { useWarnings } from "./get-warnings";

const SHOWN_AT_FIRST = 2;

/** What needs an operator. If the server is away, each page says so itself. */
export function WarningBanner() {
  const warnings = useWarnings().data ?? [];
  const [showsAll, setShowsAll] = useState(false);
  if (warnings.length === 0) return null;
  const more = warnings.length - SHOWN_AT_FIRST;
  return (
    <Stack component="section" aria-label="Warnings about this service" gap="xs" mb="lg">
      {(showsAll ? warnings : warnings.slice(0, SHOWN_AT_FIRST)).map((warning) => (
        <Alert
          key={`${warning.agent} ${warning.kind}`}
          // An alert would interrupt a screen reader each time that the free space changes.
          role={warning.severity === "critical" ? "alert" : "note"}
          color={warning.severity === "critical" ? "red" : "yellow"}
          title={warning.summary}
          py="sm"
        >
          <WithCode>{warning.remedy}</WithCode>
        </Alert>
      ))}
      {more > 0 && (
        <Button
          variant="subtle"
          size="compact-sm"
          w="fit-content"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? "Show fewer warnings" : `Show ${more} more warning${more > 1 ? "s" : ""}`}
        </Button>
      )}
    </Stack>
  );
}

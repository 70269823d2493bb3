import { Button } from "@mantine/core";

import { useTerms } from "../terms";

export function ReportButton() {
  const href = useTerms().withTerms("/api/readiness/exports/html");
  return (
    <Button component="a" target="_blank" href={href}>
      Open the report
    </Button>
  );
}

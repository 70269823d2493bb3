import { Group, Paper, Text, Title } from "@mantine/core";
import { useId, type ReactNode } from "react";

import { ExportButton, ExportScope } from "@/shared/export/exportable";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Card({
  children,
  ...aria
}: {
  children: ReactNode;
  "aria-label"?: string;
  "aria-labelledby"?: string;
}) {
  return (
    <Paper
      component="section"
      p={{ base: "md", sm: "lg" }}
      bd="1px solid var(--line)"
      miw={0}
      {...aria}
    >
      {children}
    </Paper>
  );
}

export function Section({ title, description, actions, children }: Props) {
  const id = useId();
  return (
    <Card aria-labelledby={id}>
      <ExportScope>
        <Group justify="space-between" align="flex-start" mb="md" gap="sm">
          <div style={{ flex: "1 1 220px" }}>
            <Title order={2} fz={17} id={id}>
              {title}
            </Title>
            {description && (
              <Text c="dimmed" size="sm" mt={2}>
                {description}
              </Text>
            )}
          </div>
          {actions}
          <ExportButton title={title} />
        </Group>
        {children}
      </ExportScope>
    </Card>
  );
}

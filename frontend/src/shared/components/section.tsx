import { Group, Paper, Text, Title } from "@mantine/core";
import { useId, type ReactNode } from "react";

import { ExportButton, ExportScope } from "@/shared/export/exportable";

import classes from "./section.module.css";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** Its actions are its own downloads, which take the place of Export. */
  withoutExport?: boolean;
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

export function Section({ title, description, actions, withoutExport, children }: Props) {
  const id = useId();
  return (
    <Card aria-labelledby={id}>
      <ExportScope>
        <div className={classes.header}>
          <Title order={2} fz={17} id={id}>
            {title}
          </Title>
          {description && (
            <Text c="dimmed" size="sm" className={classes.description}>
              {description}
            </Text>
          )}
          <Group gap="xs" align="flex-start" className={classes.actions}>
            {actions}
            {!withoutExport && <ExportButton title={title} />}
          </Group>
        </div>
        {children}
      </ExportScope>
    </Card>
  );
}

import { Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import { unbroken } from "@/shared/lib/unbroken";

interface Props {
  title: string;
  subtitle?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, subtitle, actions, children }: Props) {
  return (
    <Stack gap="lg">
      <title>{`${title} · pqlab`}</title>
      <Group justify="space-between" align="flex-start">
        <div>
          <Title order={1} fz={26} lts="-0.02em" style={{ overflowWrap: "anywhere" }}>
            {unbroken(title)}
          </Title>
          {subtitle && (
            <Text component="div" c="dimmed" size="sm" mt={4}>
              {subtitle}
            </Text>
          )}
        </div>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

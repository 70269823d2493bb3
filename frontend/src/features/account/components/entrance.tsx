import { Box, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import { Card } from "@/shared/components/section";

interface Props {
  title: string;
  description: string;
  children: ReactNode;
}

export function Entrance({ title, description, children }: Props) {
  return (
    <Box maw={420} mx="auto" mt={{ sm: 48 }}>
      <title>{`${title} · pqlab`}</title>
      <Card>
        <Title order={1} fz={24} lts="-0.02em">
          {title}
        </Title>
        <Text c="dimmed" size="sm" mt={4} mb="md">
          {description}
        </Text>
        {children}
      </Card>
    </Box>
  );
}

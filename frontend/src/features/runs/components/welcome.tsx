import { Anchor, SimpleGrid, Text, Title } from "@mantine/core";
import { Link } from "react-router";

import { useMay } from "@/api/identity";
import { EmptyState } from "@/shared/components/empty-state";
import { FirstRunButton } from "@/shared/components/first-run-button";
import { Card } from "@/shared/components/section";

const OTHER_STARTS = [
  {
    to: "/readiness",
    title: "Plan a migration",
    text: "List your systems, and see which must move first and what it will cost them.",
  },
  {
    to: "/runs/new?workload=tls",
    title: "Time TLS on your kind of link",
    text: "Real handshakes, with the latency and loss of your network.",
  },
  {
    to: "/studies",
    title: "Repeat a paper",
    text: "Run a published experiment here, and see which of its claims hold.",
  },
];

/** What an empty archive shows. */
export function Welcome() {
  const mayRun = useMay("member");
  return (
    <>
      <EmptyState
        title="What will post-quantum cryptography cost you?"
        description="pqlab times post-quantum algorithms on your hardware, beside the classical ones that they replace."
      >
        <FirstRunButton />
      </EmptyState>
      {mayRun && (
        <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="lg">
          {OTHER_STARTS.map(({ to, title, text }) => (
            <Card key={to}>
              <Title order={2} fz={17}>
                <Anchor component={Link} to={to} inherit>
                  {title}
                </Anchor>
              </Title>
              <Text size="sm" c="dimmed" mt={4}>
                {text}
              </Text>
            </Card>
          ))}
        </SimpleGrid>
      )}
    </>
  );
}

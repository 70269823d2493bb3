import { Button, Chip, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Link } from "react-router";

import { useMay } from "@/api/identity";
import { Headline } from "@/shared/components/headline";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card, Section } from "@/shared/components/section";
import { useUrlState } from "@/shared/lib/url-state";

import { useResources } from "./api/get-resources";
import { NeedsTable } from "./components/needs-table";
import { QubitScale } from "./components/qubit-scale";
import type { ResourceEstimate } from "./types";

const DEFAULT = "RSA-2048";
const USUAL = ["RSA-1024", DEFAULT, "RSA-3072", "RSA-4096"].concat(
  ["P-256", "P-384", "P-521"],
  ["Curve25519", "secp256k1"],
);

export default function ResourcesPage() {
  const [params, update] = useUrlState();
  const mayRun = useMay("member");
  const query = useResources(params.get("target") ?? DEFAULT);
  return (
    <Page
      title="The quantum threat"
      subtitle="What Shor's algorithm would need to break a key, under each published model."
      actions={
        mayRun && (
          <Button component={Link} to="/runs/new?workload=shor" variant="default">
            Run it on a small number
          </Button>
        )
      }
    >
      <Group gap="xs" role="radiogroup" aria-label="Key">
        <Chip.Group value={query.data?.target.name ?? ""} onChange={(target) => update({ target })}>
          {USUAL.map((name) => (
            <Chip variant="outline" key={name} value={name}>
              {name}
            </Chip>
          ))}
        </Chip.Group>
        <form action={(form) => update({ target: String(form.get("target")) })}>
          <TextInput name="target" size="xs" aria-label="Another key" placeholder="Or RSA-8192 ↵" />
        </form>
      </Group>
      <QueryView
        query={query}
        what="the estimate"
        recovery={
          <Button variant="default" size="xs" onClick={() => update({ target: null })}>
            Show {DEFAULT}
          </Button>
        }
      >
        {(estimate) => <Estimate estimate={estimate} />}
      </QueryView>
    </Page>
  );
}

function Estimate({ estimate }: { estimate: ResourceEstimate }) {
  const { headline, requirements, hardware, as_of } = estimate;
  const scale = (kind: "physical" | "logical") => ({
    label: `Qubits, ${kind}`,
    hardware: hardware.filter((each) => each.kind === kind),
    needs: requirements.flatMap(({ [`${kind}_qubits` as const]: figure, model, speculative }) =>
      figure ? [{ model, speculative, figure }] : [],
    ),
  });
  const physical = scale("physical");
  return (
    <>
      <Card aria-label="Answer">
        <Headline>{headline}</Headline>
        <Text size="sm" c="dimmed" mt="xs">
          One logical qubit is built from hundreds or thousands of physical ones, so the two counts
          are compared separately. Qubit counts alone understate the gap, since today's processors
          also fall short of the error rates and run times that the models assume. As of {as_of}.
        </Text>
      </Card>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <Section
          title="Physical qubits"
          description="Dots show the qubits needed and squares show processors that have been built, on a log scale. A hollow dot rests on more optimistic assumptions about hardware, and is left out of the answer above."
        >
          {physical.needs.length > 0 ? (
            <QubitScale {...physical} />
          ) : (
            <Text size="sm">No model here gives physical qubits for {estimate.target.name}.</Text>
          )}
        </Section>
        <Section
          title="Logical qubits"
          description="Dots show the qubits needed and squares show a vendor's plans, on a log scale. The planned machines have not been built."
        >
          <QubitScale {...scale("logical")} />
        </Section>
      </SimpleGrid>
      <Section
        title="Models"
        description="A figure is published by its source, or estimated from the source's formula or from a similar key."
      >
        <NeedsTable needs={requirements} />
      </Section>
    </>
  );
}

import { Anchor, Group, Select, SimpleGrid, Slider, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";

import { Hint } from "@/shared/components/hint";
import { Card } from "@/shared/components/section";

import { useOptions } from "../api/queries";
import { useTerms } from "../terms";
import type { Portfolio } from "../types";
import { PolicyDialog } from "./policy-dialog";

const USUAL_LAST_YEAR = 2060;

/** The two assumptions that everything else on the page follows from. */
export function TermsCard({
  of,
}: {
  of: Pick<Portfolio, "policy" | "quantum_year" | "rules" | "today">;
}) {
  const { terms, choose } = useTerms();
  const policies = useOptions().data?.policies ?? [of.policy];
  const [reading, setReading] = useState(false);
  const [dragged, setDragged] = useState<number | null>(null);
  const year = dragged ?? terms.quantum_year ?? of.quantum_year;
  const nextYear = Number(of.today.slice(0, 4)) + 1;
  return (
    <Card aria-label="Assumptions">
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="md">
        <div>
          <Select
            label="Policy"
            data={policies.map(({ name, title }) => ({ value: name, label: title }))}
            value={of.policy.name}
            allowDeselect={false}
            onChange={(policy) => policy && choose({ policy })}
          />
          <Anchor component="button" size="xs" mt={6} onClick={() => setReading(true)}>
            See what it requires, or add your own policy
          </Anchor>
        </div>
        <div>
          <Group justify="space-between" align="baseline">
            <Text size="sm" fw={500} component="div">
              <Hint label={of.rules.quantum_year}>A quantum computer arrives in</Hint>
            </Text>
            <Text fw={650} c="bright">
              {year}
            </Text>
          </Group>
          <Slider
            my={10}
            thumbLabel="Quantum-computer year"
            label={null}
            min={Math.min(nextYear, of.quantum_year)}
            max={Math.max(USUAL_LAST_YEAR, of.quantum_year)}
            value={year}
            onChange={setDragged}
            onChangeEnd={(quantum_year) => {
              choose({ quantum_year });
              setDragged(null);
            }}
          />
          <Anchor component={Link} to="/quantum/resources" size="xs">
            See how large that computer would have to be
          </Anchor>
        </div>
      </SimpleGrid>
      {reading && <PolicyDialog policy={of.policy} onClose={() => setReading(false)} />}
    </Card>
  );
}

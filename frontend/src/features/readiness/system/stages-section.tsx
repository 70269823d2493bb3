import { Accordion, Badge, Group, List, SimpleGrid, Stack, Text } from "@mantine/core";

import { Copyable } from "@/shared/components/copyable";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { WithCode } from "@/shared/components/with-code";

import type { Stage, SystemDetail } from "../types";
import { day, UNKNOWN_SECRECY } from "../wording";

export function StagesSection({ system: { assessment, rules } }: { system: SystemDetail }) {
  const { steps, next } = assessment.stages;
  if (!next) return null;
  return (
    <Section title="Stages" description={rules.stages}>
      {/* A new scan moves the next stage, and the open one follows it. */}
      <Accordion key={next} multiple defaultValue={[next]} variant="contained" order={3}>
        {steps.map((stage) => (
          <Accordion.Item key={stage.name} value={stage.name}>
            <Accordion.Control>
              <Heading stage={stage} isNext={stage.name === next} />
            </Accordion.Control>
            <Accordion.Panel>
              {stage.done ? (
                <Text size="sm">Its classical fallback goes in the last stage.</Text>
              ) : (
                <Details stage={stage} />
              )}
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Section>
  );
}

function Heading({ stage, isNext }: { stage: Stage; isNext: boolean }) {
  const marks = [
    stage.done && (["Done", "teal"] as const),
    isNext && (["Next", "indigo"] as const),
    stage.blocker && (["Has to wait", "orange"] as const),
    stage.upgrade && (["Upgrade first", "orange"] as const),
    stage.late && (["Late", "red"] as const),
    stage.cost?.over.length && (["Over budget", "red"] as const),
  ].flatMap((mark) => (mark ? [mark] : []));
  return (
    <>
      <Group component="span" gap="xs" pr="sm">
        <Text span fw={600} c="bright">
          {stage.number}. {stage.title}
        </Text>
        {marks.map(([title, colour]) => (
          <Badge key={title} component="span" variant="dot" color={colour} tt="none">
            {title}
          </Badge>
        ))}
        {stage.due && (
          <Text span size="sm" ml={{ sm: "auto" }}>
            By {day(stage.due)}
            {stage.may_be_sooner && UNKNOWN_SECRECY}
          </Text>
        )}
      </Group>
      <Text span display="block" size="sm" mt={4} style={{ overflowWrap: "anywhere" }}>
        {stage.change}{" "}
        <Text span inherit c="var(--caution)">
          {stage.blocker}
        </Text>
      </Text>
    </>
  );
}

function Details({ stage }: { stage: Stage }) {
  const { cost, configuration } = stage;
  const over = cost?.over.length ? ` Over the ${cost.over.join(" and ")} budget.` : "";
  const facts = {
    Cost: cost && cost.text + over,
    "Locked out": stage.locks_out,
    "To check": stage.check,
    "To go back": stage.rollback,
  };
  return (
    <Stack gap="sm">
      {stage.upgrade && <Caution>{stage.upgrade}</Caution>}
      <SimpleGrid component="dl" cols={{ base: 1, sm: 2 }} m={0} verticalSpacing="xs">
        {Object.entries(facts).map(
          ([title, text]) =>
            text && (
              <div key={title}>
                <Text component="dt" size="sm" fw={600}>
                  {title}
                </Text>
                <Text component="dd" size="sm" m={0}>
                  <WithCode>{text}</WithCode>
                </Text>
              </div>
            ),
        )}
      </SimpleGrid>
      {configuration?.snippets.map(({ place, lines }) => (
        <Copyable key={lines} title={place.replaceAll("`", "")} text={lines} />
      ))}
      {configuration && (
        <Text size="sm" c={configuration.tested ? undefined : "var(--caution)"}>
          For {configuration.least_version} or later.{" "}
          {configuration.tested
            ? `pqlab's tests run ${configuration.software} with this kind of configuration.`
            : "pqlab has not tested this configuration, so try it on a test system first."}
        </Text>
      )}
      {stage.notes.length > 0 && (
        <List size="sm" spacing={2}>
          {stage.notes.map((note) => (
            <List.Item key={note}>
              <WithCode>{note}</WithCode>
            </List.Item>
          ))}
        </List>
      )}
    </Stack>
  );
}

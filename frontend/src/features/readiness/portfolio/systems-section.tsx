import { Button, Group, Pagination, Select, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";

import { Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { oneOf, parseId, useUrlState } from "@/shared/lib/url-state";

import type { Portfolio } from "../types";
import { STATES, SYSTEM_STATES } from "../wording";
import { SystemsTable } from "./systems-table";

const PAGE_SIZE = 25;

export function useFilters() {
  const [params] = useUrlState();
  return {
    state: oneOf(params.get("state"), SYSTEM_STATES),
    search: params.get("search") ?? "",
    offset: ((parseId(params.get("page")) ?? 1) - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
}

export function SystemsSection({ portfolio }: { portfolio: Portfolio }) {
  const [[, update], { state, search, offset }] = [useUrlState(), useFilters()];
  const [typed, setTyped] = useState(search);
  const searchFor = useDebouncedCallback(
    (text: string) => update({ search: text, page: null }),
    300,
  );
  const { matching, summary, systems } = portfolio;
  const showAll = () => {
    setTyped("");
    update({ search: null, state: null, page: null });
  };
  const filters = (
    <Group gap="xs">
      <TextInput
        aria-label="Search by name or owner"
        placeholder="Name or owner"
        maxLength={200}
        w={170}
        value={typed}
        onChange={({ currentTarget: { value } }) => {
          setTyped(value);
          searchFor(value);
        }}
      />
      <Select
        aria-label="Status"
        placeholder="Any status"
        w={140}
        clearable
        data={SYSTEM_STATES.map((value) => ({ value, label: STATES[value].title }))}
        value={state ?? null}
        onChange={(value) => update({ state: value, page: null })}
      />
    </Group>
  );
  const share = matching < summary.systems ? `${matching} of ` : "";
  return (
    <Section
      title="Systems"
      description={`${share}${plural(summary.systems, "system")}, the highest risk first.`}
      actions={filters}
    >
      {systems.length > 0 ? (
        <SystemsTable portfolio={portfolio} offset={offset} />
      ) : (
        <Group>
          <Text c="dimmed">The filters hide every system.</Text>
          <Button variant="default" size="xs" onClick={showAll}>
            Show all
          </Button>
        </Group>
      )}
      {matching > PAGE_SIZE && (
        <Pagination
          mt="md"
          size="sm"
          total={Math.ceil(matching / PAGE_SIZE)}
          value={offset / PAGE_SIZE + 1}
          onChange={(page) => update({ page })}
          getControlProps={(control) => ({ "aria-label": `The ${control} page` })}
        />
      )}
    </Section>
  );
}

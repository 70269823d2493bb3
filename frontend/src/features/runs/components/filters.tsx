import { Button, Group, MultiSelect, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";

import { capitalised } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { useUrlState, type ParamChanges } from "@/shared/lib/url-state";

import { useRunFilters } from "../api/get-runs";
import { CHOICES } from "../query";

const DAYS = { since: "From", until: "To" };

/** The typed fields take their text from the address once, so a new key resets them. */
export function Filters() {
  const [params, update] = useUrlState();
  const known = useRunFilters().data;
  const filter = (changes: ParamChanges) => update({ ...changes, before: null });
  const search = useDebouncedCallback((q: string) => filter({ q }), 250);
  const inUse = [...CHOICES, ...Object.keys(DAYS)].filter((name) => params.get(name)).length;
  const [open, setOpen] = useState(inUse > 0);

  return (
    <Stack role="search" gap="xs">
      <Group gap="xs" wrap="nowrap">
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Search titles, notes or numbers"
          flex="0 1 420px"
          maxLength={200}
          defaultValue={params.get("q") ?? ""}
          onChange={(event) => search(event.currentTarget.value.trim())}
        />
        <Button
          variant="default"
          flex="none"
          aria-expanded={open}
          rightSection={<span aria-hidden>{open ? "▴" : "▾"}</span>}
          onClick={() => setOpen(!open)}
        >
          Filters{inUse > 0 && ` (${inUse})`}
        </Button>
      </Group>
      {open && (
        <SimpleGrid cols={{ base: 2, sm: 4, lg: 7 }} spacing="xs" verticalSpacing="xs">
          {CHOICES.map((name) => (
            <MultiSelect
              key={name}
              label={capitalised(name)}
              placeholder={params.has(name) ? undefined : "Any"}
              data={distinct([...(known?.[name] ?? []), ...params.getAll(name)])}
              value={distinct(params.getAll(name))}
              onChange={(values) => filter({ [name]: values })}
              nothingFoundMessage={`No run has such ${name.startsWith("a") ? "an" : "a"} ${name}`}
              limit={200}
              searchable
            />
          ))}
          {Object.entries(DAYS).map(([name, label]) => (
            <TextInput
              key={name}
              type="date"
              label={label}
              max="9999-12-30"
              defaultValue={params.get(name) ?? ""}
              onChange={(event) => filter({ [name]: event.currentTarget.value })}
            />
          ))}
        </SimpleGrid>
      )}
    </Stack>
  );
}

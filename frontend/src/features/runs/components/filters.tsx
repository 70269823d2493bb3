import { MultiSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";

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

  return (
    <SimpleGrid role="search" cols={{ base: 2, sm: 4 }} spacing="sm" verticalSpacing="xs">
      <TextInput
        type="search"
        label="Search"
        placeholder="Title, notes or number"
        maxLength={200}
        defaultValue={params.get("q") ?? ""}
        onChange={(event) => search(event.currentTarget.value.trim())}
      />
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
  );
}

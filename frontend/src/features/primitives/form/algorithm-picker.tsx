import { Button, Group, Input, Pill, Stack, Switch, TextInput, Title } from "@mantine/core";

import { FamilyDot } from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import { KIND_LABELS, KINDS } from "@/shared/lib/labels";
import { grouped, toggled } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { matchesSearch, type Choice, type Support } from "./support";
import { AlgorithmOption } from "./algorithm-option";
import classes from "./picker.module.css";
import { NoMatch } from "./no-match";

interface Props {
  entries: Choice[];
  supportOf: (algorithm: string) => Support;
  chosen: string[];
  error?: string;
  onChange: (names: string[]) => void;
}

export function AlgorithmPicker({ entries, supportOf, chosen, error, onChange }: Props) {
  const [params, update] = useUrlState();
  const search = params.get("search") ?? "";
  const showAll = params.has("all");

  const matches = entries
    .filter((entry) => matchesSearch(entry, search))
    .map((entry) => ({ ...entry, support: supportOf(entry.algorithm.name) }));
  const usable = matches.filter(
    ({ algorithm, support }) => !support.unsupported || chosen.includes(algorithm.name),
  );
  // A search that finds only unsupported algorithms shows them, or it would seem to find nothing.
  const onlyUnsupported = matches.every(({ support }) => support.unsupported);
  const shown = showAll || onlyUnsupported ? matches : usable;
  const hideable = onlyUnsupported ? 0 : matches.length - usable.length;
  const toggle = (name: string) => onChange(toggled(chosen, name));

  return (
    <Section
      title="Algorithms"
      description="Under each algorithm are the implementations that offer it on the chosen agents, with their code paths."
    >
      <Stack>
        <Group>
          <TextInput
            type="search"
            aria-label="Search algorithms"
            placeholder="Search, as in mlkem768 or secp256r1"
            flex="1 1 240px"
            value={search}
            onChange={(event) => update({ search: event.target.value })}
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
          {hideable > 0 && (
            <Switch
              label={`Show ${hideable} unsupported`}
              checked={showAll}
              onChange={() => update({ all: showAll ? null : 1 })}
            />
          )}
        </Group>
        <Group gap={6} mih={26} role="group" aria-label="Chosen algorithms">
          {chosen.map((name) => (
            <Pill
              key={name}
              bg="var(--mantine-primary-color-light)"
              withRemoveButton
              onRemove={() => toggle(name)}
              removeButtonProps={{
                "aria-label": `Remove ${name}`,
                "aria-hidden": false,
                tabIndex: 0,
              }}
            >
              {name}
            </Pill>
          ))}
          {chosen.length > 0 && (
            <Button variant="subtle" size="compact-xs" onClick={() => onChange([])}>
              Clear
            </Button>
          )}
          {chosen.length === 0 && !error && <Input.Description>None chosen yet.</Input.Description>}
          {error && <Input.Error w="100%">{error}</Input.Error>}
        </Group>
        {matches.length === 0 && <NoMatch search={search} />}
        <div className={classes.kinds}>
          {KINDS.map((kind) => {
            const families = grouped(
              shown.filter(({ kinds }) => kinds.includes(kind)),
              ({ algorithm }) => algorithm.family,
            );
            if (families.length === 0) return null;
            return (
              <div key={kind}>
                <Title order={3} fz="sm" mb={6}>
                  {KIND_LABELS[kind]}
                </Title>
                {families.map(([family, members]) => (
                  <fieldset key={family} className={classes.family}>
                    <legend>
                      <FamilyDot family={family} />
                      {family}
                    </legend>
                    <Stack gap={8}>
                      {members.map(({ algorithm, support }) => (
                        <AlgorithmOption
                          key={algorithm.name}
                          algorithm={algorithm}
                          support={support}
                          checked={chosen.includes(algorithm.name)}
                          onToggle={() => toggle(algorithm.name)}
                        />
                      ))}
                    </Stack>
                  </fieldset>
                ))}
              </div>
            );
          })}
        </div>
      </Stack>
    </Section>
  );
}

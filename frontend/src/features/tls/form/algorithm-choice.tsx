import { MultiSelect, SimpleGrid, Stack, Text } from "@mantine/core";

import { useDraftNote } from "@/api/get-catalog";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { capitalised, exact } from "@/shared/lib/format";
import { grouped } from "@/shared/lib/lists";

import type { Algorithm } from "../types";
import { ENTER_STARTS_NO_RUN, type FormState } from "./fields";
import { orNone } from "./params";

export function AlgorithmChoice({ form }: { form: FormState }) {
  const { spec, options } = form;
  // A signature's reason is for the default chain, and a shorter or mixed one may fit.
  const outside = spec.target || spec.server;
  const usualChain =
    spec.chain !== "mtc" &&
    spec.intermediates >= 1 &&
    !spec.root_sig &&
    !spec.intermediate_sigs.length;
  const unfit = [
    ...options.key_exchanges.filter(({ name }) => spec.kex.includes(name)),
    ...options.signatures.filter(({ name }) => usualChain && spec.sig.includes(name)),
  ].filter((each) => each.why_unsupported);
  return (
    <Section
      title="Algorithms"
      description={
        outside
          ? "Each key exchange is offered to the server on its own."
          : "Every key exchange runs with every signature. Keep a classical one of each as the baseline."
      }
    >
      <Stack gap="sm">
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <Choice form={form} name="kex" label="Key exchanges" among={options.key_exchanges} />
          <Choice
            form={form}
            name="sig"
            label={outside ? "Signatures to offer (optional)" : "Signatures"}
            among={options.signatures}
          />
        </SimpleGrid>
        {unfit.map(({ name, why_unsupported }) => (
          <Caution key={name}>
            <strong>{name}</strong> will be listed as unsupported: {why_unsupported}
          </Caution>
        ))}
      </Stack>
    </Section>
  );
}

interface Props {
  form: FormState;
  name: "kex" | "sig";
  label: string;
  among: Algorithm[];
}

function Choice({ form, name, label, among }: Props) {
  const chosen = form.spec[name];
  const draftNote = useDraftNote();
  const byName = new Map(among.map((each) => [each.name, each]));
  return (
    <MultiSelect
      label={label}
      placeholder="Search"
      searchable
      selectFirstOptionOnChange
      hidePickedOptions
      nothingFoundMessage="No algorithm matches"
      data={byGeneration(among)}
      value={chosen}
      error={form.errors[name]}
      onChange={(names) => form.change({ [name]: orNone(names) })}
      wrapperProps={ENTER_STARTS_NO_RUN}
      renderOption={({ option }) => {
        const algorithm = byName.get(option.value);
        return (
          <span>
            {option.label}{" "}
            <Text span size="xs" c="dimmed">
              {algorithm && `${exact(algorithm.wire_bytes)} bytes`}
              {draftNote(option.value) && " · draft"}
              {algorithm?.why_unsupported && " · does not fit TLS"}
            </Text>
          </span>
        );
      }}
    />
  );
}

export function byGeneration(algorithms: Pick<Algorithm, "name" | "generation">[]) {
  return grouped(algorithms, ({ generation }) => generation).map(([generation, members]) => ({
    group: capitalised(generation),
    items: members.map(({ name }) => name),
  }));
}

import { Checkbox, type ComboboxItem, Radio, Select, SimpleGrid, Stack } from "@mantine/core";

import { DraftBadge } from "@/shared/components/marks";
import { plural } from "@/shared/lib/format";
import { toggled } from "@/shared/lib/lists";

import { CHAIN_LABELS, OPTION_LABELS } from "../wording";
import { byGeneration } from "./algorithm-choice";
import { ENTER_STARTS_NO_RUN, type FormState } from "./fields";
import { AS_THE_LEAF } from "./form";
import { Item } from "./more-choices";
import { OPTIONS } from "./params";

const OPTION_DESCRIPTIONS = {
  mutual: "The client sends a chain of its own.",
  resumption: "Sessions resume from a ticket, so no chain is sent.",
  hello_retry: "The first ClientHello has no usable key share.",
  staple: "The issuer signs one more message, which the server sends.",
};
const CHAIN_DESCRIPTIONS = {
  private: "The chain has certificates only, as in a company's own PKI.",
  public: "The leaf also has the two signed certificate timestamps (SCTs) that browsers require.",
  mtc: "This models the draft as one leaf and a 736-byte inclusion proof.",
};

export function ChainChoice({ form }: { form: FormState }) {
  const { spec, params, change } = form;
  const [own, kind] = [!spec.target && !spec.server, spec.chain ?? "private"];
  const hasIssuers = own && kind !== "mtc";
  const offered = { mutual: own, staple: hasIssuers, resumption: true, hello_retry: true };
  return (
    <Item
      title={own ? "Chain and handshake" : "Handshake"}
      summary={[
        kind !== "private" && CHAIN_LABELS[kind],
        hasIssuers && plural(spec.intermediates, "intermediate"),
        spec.root_sig && `root ${spec.root_sig}`,
        spec.intermediate_sigs.length > 0 && `issued by ${spec.intermediate_sigs.join(", ")}`,
        ...OPTIONS.map((option) => spec[option] && OPTION_LABELS[option]),
        !spec.resumption && "full handshakes",
      ]}
    >
      <Stack>
        {own && (
          <Radio.Group
            aria-label="Kind of chain"
            value={kind}
            onChange={(chain) => change({ chain })}
          >
            <SimpleGrid cols={{ base: 1, sm: 3 }}>
              {(["private", "public", "mtc"] as const).map((each) => (
                <Radio
                  key={each}
                  value={each}
                  label={CHAIN_LABELS[each]}
                  description={CHAIN_DESCRIPTIONS[each]}
                />
              ))}
            </SimpleGrid>
          </Radio.Group>
        )}
        {hasIssuers && <Issuers form={form} />}
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          {OPTIONS.filter((option) => offered[option]).map((option) => (
            <Checkbox
              key={option}
              label={OPTION_LABELS[option]}
              description={OPTION_DESCRIPTIONS[option]}
              checked={spec[option] ?? false}
              onChange={() => change({ option: toggled(params.getAll("option"), option) })}
            />
          ))}
        </SimpleGrid>
      </Stack>
    </Item>
  );
}

function Issuers({ form }: { form: FormState }) {
  const { spec, options, params, change, errors } = form;
  const depths = Array.from({ length: options.limits.intermediates + 1 }, (_, n) => String(n));
  const data = [
    { value: AS_THE_LEAF, label: "Same as the leaf" },
    ...byGeneration(options.signatures),
  ];
  const typed = params.getAll("intermediate_sigs");
  // A single algorithm stands for every intermediate.
  const levels = depths
    .slice(0, Math.min(spec.intermediates, options.limits.intermediates))
    .map((_, index) => typed[typed.length === 1 ? 0 : index] ?? AS_THE_LEAF);
  const choice = {
    data,
    wrapperProps: ENTER_STARTS_NO_RUN,
    searchable: true,
    allowDeselect: false,
    renderOption: ({ option }: { option: ComboboxItem }) => (
      <span>
        {option.label}
        <DraftBadge algorithm={option.value} />
      </span>
    ),
  };
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <Select
        label="Intermediates"
        data={depths}
        wrapperProps={ENTER_STARTS_NO_RUN}
        allowDeselect={false}
        value={String(spec.intermediates)}
        error={errors.intermediates}
        onChange={(intermediates) => change({ intermediates })}
      />
      <Select
        {...choice}
        label="Root"
        value={spec.root_sig ?? AS_THE_LEAF}
        error={errors.root_sig}
        onChange={(name) => change({ root_sig: name === AS_THE_LEAF ? null : name })}
      />
      {levels.map((level, index) => (
        <Select
          {...choice}
          key={index}
          label={levels.length > 1 ? `Intermediate ${index + 1}, from the root` : "Intermediate"}
          value={level}
          error={level === AS_THE_LEAF && errors.intermediate_sigs}
          onChange={(name) =>
            change({ intermediate_sigs: levels.with(index, name ?? AS_THE_LEAF) })
          }
        />
      ))}
    </SimpleGrid>
  );
}

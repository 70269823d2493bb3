import { Button, Checkbox, Fieldset, Input, SimpleGrid, Stack, TextInput } from "@mantine/core";

import { toggled } from "@/shared/lib/lists";

import type { HandshakeSpec } from "../types";
import { linkSummary } from "../wording";
import type { FormState } from "./fields";
import {
  isOwn,
  LINK_FIELDS,
  NEW_LINK,
  readLinks,
  toLink,
  typedField,
  withField,
  type LinkField,
} from "./links";
import { BARE_LINK, orNone } from "./params";

export function LinkChoice({ form }: { form: FormState<HandshakeSpec> }) {
  const { options } = form;
  const links = readLinks(form.params, options);
  const set = (next: string[]) => form.change({ link: orNone(next) });
  // A shared address can name a profile that this server lacks; listing it lets the user untick it.
  const unknown = links.filter((link) => !toLink(link, options));
  return (
    <Input.Wrapper
      label="Links"
      labelElement="div"
      description="pqlab emulates each link packet by packet, in both directions."
      error={form.errors.links}
    >
      <Stack gap="sm" my="xs" align="stretch">
        <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }} spacing="sm" role="group" aria-label="Links">
          {options.profiles.map(({ link, description }) => (
            <Checkbox
              key={link.name}
              label={link.name}
              description={linkSummary(link) || description}
              wrapperProps={{ title: description }}
              checked={links.includes(link.name)}
              onChange={() => set(toggled(links, link.name))}
            />
          ))}
          {unknown.map((name) => (
            <Checkbox key={name} label={name} checked onChange={() => set(toggled(links, name))} />
          ))}
        </SimpleGrid>
        {links.map(
          (link, index) =>
            isOwn(link) && (
              <OwnLink
                key={index}
                link={link}
                form={form}
                onChange={(next) => set(links.with(index, next))}
                onRemove={() => set(links.toSpliced(index, 1))}
              />
            ),
        )}
        <Button
          variant="default"
          size="xs"
          style={{ alignSelf: "flex-start" }}
          onClick={() => set([...links, NEW_LINK])}
        >
          Add your own link
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}

interface Props {
  link: string;
  form: FormState<HandshakeSpec>;
  onChange: (link: string) => void;
  onRemove: () => void;
}

function OwnLink({ link, form, onChange, onRemove }: Props) {
  const parsed = toLink(link, form.options);
  return (
    <Fieldset legend="Your own link" p="sm" miw={0}>
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 5 }} spacing="xs" style={{ alignItems: "end" }}>
        {(Object.keys(LINK_FIELDS) as LinkField[]).map((field) => (
          <TextInput
            key={field}
            size="xs"
            label={LINK_FIELDS[field]}
            placeholder={String(BARE_LINK[field] ?? "Unlimited")}
            value={typedField(link, field)}
            error={Number.isNaN(parsed?.[field])}
            onChange={(event) => onChange(withField(link, field, event.target.value))}
          />
        ))}
        <Button variant="subtle" size="xs" onClick={onRemove}>
          Remove this link
        </Button>
      </SimpleGrid>
    </Fieldset>
  );
}

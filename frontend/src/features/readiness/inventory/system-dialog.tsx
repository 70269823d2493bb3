import { Button, Fieldset, Group, Modal, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";

import { errorAt, Form, FormFailure } from "@/shared/components/form";
import { QueryView } from "@/shared/components/query-view";
import { capitalised } from "@/shared/lib/format";

import { useSaveSystem } from "../api/changes";
import { useOptions } from "../api/queries";
import type { Options, SystemDetail, SystemForm } from "../types";

type Field = Options["fields"][number];

// The fields come in the template's order, and each of these opens a group.
const GROUPS: Record<string, string> = {
  name: "What it is",
  exposure: "Risk and effort",
  client_machine: "Hardware and traffic",
  latency_budget_ms: "Budgets and prices",
};

interface Props {
  current?: SystemDetail;
  onSaved: (id: number) => void;
  onClose: () => void;
}

export function SystemDialog({ current, onSaved, onClose }: Props) {
  // As it was when the form opened: a refresh behind the form must not hide someone's change.
  const [opened] = useState(current);
  const save = useSaveSystem(opened);
  const given: Record<string, unknown> = opened?.form ?? {};
  const submit = (fields: Field[], text: (name: string) => string) => {
    const values = fields.map(({ name, kind }) => {
      const typed = text(name).trim();
      return [name, typed === "" ? null : isNumeric(kind) ? Number(typed) : typed];
    });
    save.mutate(Object.fromEntries(values) as SystemForm, { onSuccess: ({ id }) => onSaved(id) });
  };
  return (
    <Modal
      opened
      onClose={onClose}
      closeOnClickOutside={false}
      title={current ? "Edit the system" : "Add a system"}
      size={960}
      closeButtonProps={{ "aria-label": "Close" }}
    >
      <QueryView query={useOptions()} what="the form">
        {(options) => (
          <Form onSubmit={(text) => submit(options.fields, text)}>
            {groups(options.fields).map(([legend, fields]) => (
              <Fieldset key={legend} legend={legend}>
                <SimpleGrid cols={{ base: 1, sm: 3 }} verticalSpacing="sm">
                  {fields.map((field) => (
                    <Input
                      key={field.name}
                      field={field}
                      options={options}
                      value={String(given[field.name] ?? "")}
                      error={errorAt(save.error, field.name)}
                    />
                  ))}
                </SimpleGrid>
              </Fieldset>
            ))}
            <FormFailure title="It was not saved" error={save.error} />
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={onClose}>
                Cancel
              </Button>
              <Button type="submit" loading={save.isPending}>
                Save
              </Button>
            </Group>
          </Form>
        )}
      </QueryView>
    </Modal>
  );
}

function isNumeric(kind: Field["kind"]) {
  return kind === "number" || kind === "count";
}

function groups(fields: Field[]) {
  const found: [string, Field[]][] = [];
  for (const field of fields) {
    const legend = GROUPS[field.name];
    if (legend) found.push([legend, []]);
    found.at(-1)?.[1].push(field);
  }
  return found;
}

interface InputProps {
  field: Field;
  options: Options;
  value: string;
  error?: string;
}

function Input({ field, options, value, error }: InputProps) {
  const { name, title, kind, meaning } = field;
  const common = { name, label: title, description: meaning, defaultValue: value, error };
  const order: ("label" | "input" | "description" | "error")[] = [
    "label",
    "input",
    "description",
    "error",
  ];
  const named =
    name === "link" ? options.links : name.endsWith("_machine") ? options.machines : null;
  if (named || kind === "choice") {
    const titles: Record<string, string | undefined> = name === "use" ? options.uses : {};
    const data = named
      ? [...new Set([...named, value])].filter(Boolean)
      : field.choices.map((each) => ({ value: each, label: titles[each] ?? capitalised(each) }));
    return (
      <Select
        {...common}
        defaultValue={value || null}
        data={data}
        clearable
        inputWrapperOrder={order}
      />
    );
  }
  const number = isNumeric(kind) && { type: "number", min: 0, step: kind === "count" ? 1 : "any" };
  return (
    <TextInput
      {...common}
      type={kind}
      {...number}
      required={name === "name"}
      inputWrapperOrder={order}
    />
  );
}

import { Box, Button, Fieldset, Group, Modal, Select, SimpleGrid, TextInput } from "@mantine/core";

import { Detail } from "@/shared/components/data-table";
import { EditConflict } from "@/shared/components/edit-conflict";
import { errorAt, Form, FormFailure } from "@/shared/components/form";
import { QueryView } from "@/shared/components/query-view";
import { capitalised } from "@/shared/lib/format";
import { plainText, useSharedEdit } from "@/shared/lib/shared-edit";

import { useSaveSystem } from "../api/changes";
import { useOptions } from "../api/queries";
import classes from "../readiness.module.css";
import type { Options, SystemDetail, SystemForm } from "../types";

type Field = Options["fields"][number];

// In the order that an answer needs them. The last group takes whatever is left.
const GROUPS = {
  "What it is": "name key_exchange authentication use software mutual owner notes",
  "Clients and traffic, which set the cost":
    "devices daily_handshakes resumption_share link client_machine server_machine",
  "Risk, which sets the start date": "secrecy_years migration_years exposure criticality",
  Prices: "price_per_gb price_per_core_month currency",
  "Server capacity": "peak_handshakes server_cores",
  Budgets: "latency_budget_ms bytes_budget energy_budget_mj",
  "Vendor and effort": "",
};
// Where the form needs other words than a spreadsheet's guide.
const HELP: Record<string, string> = {
  key_exchange: "What it uses today, such as ECDH P-256 or X25519.",
  authentication: "What it uses today, such as ECDSA P-256 or RSA-2048.",
  use: "TLS, QUIC and SSH are measured in real handshakes. The others are estimated.",
  daily_handshakes: "The total for all its devices: devices × connections a day.",
  link: "The network between clients and servers. For mobile, choose lte, 5g or nb-iot.",
  client_machine: "A measured machine that resembles its clients.",
  server_machine: "A measured machine that resembles its servers.",
  vendor_date: "When support is promised, such as 2028-06-30 or Q2 2028.",
};

interface Props {
  current?: SystemDetail;
  onSaved: (id: number) => void;
  onClose: () => void;
}

export default function SystemDialog(props: Props) {
  return (
    <Modal
      opened
      onClose={props.onClose}
      closeOnClickOutside={false}
      title={props.current ? "Edit the system" : "Add a system"}
      size={960}
      // Or a field that takes the focus could lie under the buttons.
      styles={{ content: { scrollPaddingBlock: 100 } }}
    >
      <QueryView query={useOptions()} what="the form">
        {(options) => <Fields {...props} options={options} />}
      </QueryView>
    </Modal>
  );
}

function Fields({ current, options, onSaved, onClose }: Props & { options: Options }) {
  const edit = useSharedEdit({
    opened: { ...(current && asWritten(current.form)), version: current?.version ?? 0 },
    labels: Object.fromEntries(options.fields.map(({ name, title }) => [name, title])),
    mutation: useSaveSystem(current?.id),
    body: (typed: Record<string, unknown>, base) => {
      // The server reads numbers and dates as it does a sheet's. As text, a stored 1.125 is ambiguous.
      const values = Object.entries(typed).map(([name, text]) => [
        name,
        text === "" ? null : text === String(base[name]) ? base[name] : text,
      ]);
      return { form: Object.fromEntries(values) as SystemForm, version: base.version };
    },
  });
  const submit = (text: (name: string) => string) =>
    edit.save(
      Object.fromEntries(options.fields.map(({ name }) => [name, text(name).trim()])),
      ({ id }) => onSaved(id),
    );
  return (
    <Form key={edit.version} onSubmit={submit}>
      {edit.conflict && <EditConflict differences={edit.conflict} />}
      {groups(options.fields).map(([legend, fields]) => (
        <Fieldset key={legend} legend={legend}>
          <SimpleGrid cols={{ base: 1, sm: 3 }} verticalSpacing="sm">
            {fields.map((field) => (
              <Input
                key={field.name}
                field={field}
                options={options}
                value={plainText(edit.values[field.name])}
                error={errorAt(edit.error, field.name)}
              />
            ))}
          </SimpleGrid>
        </Fieldset>
      ))}
      <Group justify="flex-end" gap="xs" className={classes.footer}>
        <Box w="100%" className={classes.failure}>
          <FormFailure title="It was not saved" error={edit.error} />
        </Box>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button type="submit" loading={edit.isPending}>
          Save
        </Button>
      </Group>
    </Form>
  );
}

/** A minimum is shown with its plus sign, so that saving the form keeps it a minimum. */
function asWritten(form: SystemDetail["form"]): Record<string, unknown> {
  const minimums = (form.lower_bounds ?? []).map((name) => [
    name,
    // A fourth decimal keeps 1.125 from being read as 1,125.
    `${String(form[name]).replace(/\.\d{3}$/, "$&0")}+`,
  ]);
  return { ...form, ...Object.fromEntries(minimums) };
}

function groups(fields: Field[]): [string, Field[]][] {
  const placed = Object.values(GROUPS).join(" ").split(" ");
  return Object.entries(GROUPS).map(([legend, names]) => [
    legend,
    names
      ? names.split(" ").flatMap((name) => fields.filter((field) => field.name === name))
      : fields.filter(({ name }) => !placed.includes(name)),
  ]);
}

interface InputProps {
  field: Field;
  options: Options;
  value: string;
  error?: string;
}

function Input({ field, options, value, error }: InputProps) {
  const { name, title, kind, meaning } = field;
  const common = {
    name,
    label: title,
    description: HELP[name] ?? meaning,
    defaultValue: value,
    error,
  };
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
        renderOption={
          name === "link"
            ? ({ option }) => (
                <div>
                  {option.label}
                  <Detail>{options.link_settings[option.value]}</Detail>
                </div>
              )
            : undefined
        }
        inputWrapperOrder={order}
      />
    );
  }
  return (
    <TextInput
      {...common}
      inputMode={kind === "number" || kind === "count" ? "decimal" : undefined}
      required={name === "name"}
      data-autofocus={name === "name" || undefined}
      inputWrapperOrder={order}
    />
  );
}

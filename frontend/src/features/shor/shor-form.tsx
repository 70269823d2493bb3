import { Anchor, Radio, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { Link } from "react-router";

import { Section } from "@/shared/components/section";
import { parseWhole } from "@/shared/lib/format";
import { oneOf } from "@/shared/lib/url-state";
import type { FormProps } from "@/shared/lib/workloads";
import { Presets } from "@/shared/run-form/presets";
import { RunForm } from "@/shared/run-form/run-form";
import { useRunDraft, type Problems } from "@/shared/run-form/use-run-draft";

const PRESETS = [
  { n: 15, a: 7, description: "The textbook case: four sharp peaks, on 12 qubits." },
  { n: 21, a: 2, description: "A period of 6 spreads each peak over its neighbours." },
  { n: 55, a: 2, description: "Twenty peaks, on 18 qubits." },
  { n: 33, a: 2, description: "An unlucky base, which never succeeds." },
  { n: 221, a: 2, description: "One control qubit, reused: 9 qubits in place of 24." },
].map((each) => ({ ...each, name: String(each.n), title: `N = ${each.n}, a = ${each.a}` }));

const FIELDS = [
  {
    name: "n",
    label: "Number to factor, N",
    usual: "21",
    hint: "Give an odd composite number up to 2,047.",
  },
  { name: "a", label: "Base, a", usual: "2", hint: "The circuit finds its period modulo N." },
  { name: "shots", label: "Shots", usual: "4096", hint: "The circuit is run this many times." },
  {
    name: "counting_qubits",
    label: "Counting qubits",
    usual: "",
    hint: "Leave it empty for twice the bit length of N.",
  },
];

export default function ShorForm({ agents }: FormProps) {
  const draft = useRunDraft(agents, { workload: "shor", capabilities: ["qiskit"] });
  const { params, change, refused } = draft;
  const values: Record<string, number | undefined> = {};
  const problems: Problems = {};
  for (const { name, label, usual } of FIELDS) {
    const text = (params.get(name) ?? usual).trim();
    if (text && Number.isNaN(parseWhole(text))) problems[name] = `${label} must be a whole number.`;
    else if (text.length > 15) problems[name] = `${label} is far past the simulator's limit.`;
    else if (text) values[name] = parseWhole(text);
  }
  const { n = 21, a = 2, shots = 4096, counting_qubits } = values;
  const form = oneOf(params.get("form"), ["standard", "iterative"] as const);
  return (
    <RunForm
      draft={draft}
      spec={{ workload: "shor", n, a, shots, counting_qubits, form }}
      problems={problems}
      size={`N = ${n}`}
      presets={
        <Presets
          presets={PRESETS}
          chosen={PRESETS.find((each) => each.n === n && each.a === a)}
          onChoose={(each) => change({ n: each.n, a: each.a, counting_qubits: null, form: null })}
        />
      }
    >
      <Section
        title="Circuit"
        description={
          <>
            For keys of real size, see{" "}
            <Anchor component={Link} to="/quantum/resources" inherit>
              what it would take
            </Anchor>
            .
          </>
        }
      >
        <SimpleGrid cols={{ base: 1, xs: 2 }} mb="lg">
          {FIELDS.map(({ name, label, usual, hint }) => (
            <TextInput
              key={name}
              label={label}
              description={hint}
              inputMode="numeric"
              placeholder={usual}
              value={params.get(name) ?? ""}
              error={problems[name] ?? refused[name]}
              onChange={(event) => change({ [name]: event.target.value })}
            />
          ))}
        </SimpleGrid>
        <Radio.Group
          label="Form"
          value={form ?? ""}
          error={refused.form}
          onChange={(value) => change({ form: value })}
        >
          <Stack gap="xs" my="xs">
            <Radio
              value=""
              label="Automatic"
              description="Uses the standard form up to 21 qubits, and the iterative form above that."
            />
            <Radio
              value="standard"
              label="Standard"
              description="Uses one qubit for each bit of the phase. The limit is 24 qubits, so N can be up to 255."
            />
            <Radio
              value="iterative"
              label="Iterative"
              description="Measures and reuses one control qubit. The largest values of N take minutes."
            />
          </Stack>
        </Radio.Group>
      </Section>
    </RunForm>
  );
}

import { Checkbox, SimpleGrid, Text, TextInput } from "@mantine/core";

import { Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import type { FormProps } from "@/shared/lib/workloads";
import { Presets } from "@/shared/run-form/presets";
import { RunForm } from "@/shared/run-form/run-form";
import { useRunDraft } from "@/shared/run-form/use-run-draft";

import { useOrchestrator } from "./api/orchestrator";
import { FIELDS, readFields } from "./fields";
import { ALL_METHODS, FIXED_METHODS, METHODS } from "./methods";
import { CROSSOVERS, FITTING, PAPER, REPETITIONS } from "./presets";

const PRESETS = [
  { ...CROSSOVERS, title: "Crossovers", description: "Degrees 256 to 16,384, with no load." },
  {
    ...PAPER,
    title: "NTRU under load",
    description: "Degrees 512 and 821, from idle to full load.",
  },
  {
    ...FITTING,
    title: "Fit the orchestrator",
    description: "Seven degrees at five loads, in a minute or two.",
  },
].map((each) => ({ ...each, name: each.title }));

export default function PolymulForm({ agents }: FormProps) {
  const draft = useRunDraft(agents, { workload: "polymul" });
  const { params, change, refused, measuring } = draft;
  const { lists, problems } = readFields(params);
  const { degrees = CROSSOVERS.degrees, loads = [0], threads, load_cores } = lists;
  const methods = params.has("method")
    ? ALL_METHODS.filter((each) => params.getAll("method").includes(each))
    : FIXED_METHODS;
  if (methods.length === 0) problems.methods = "Choose at least one method.";

  const auto = methods.some((each) => each === "auto");
  const only = auto && measuring.length === 1 ? measuring[0]?.name : undefined;
  const rules = useOrchestrator(only).data?.rules;
  const preset = PRESETS.find((each) => `${each.degrees};${each.loads}` === `${degrees};${loads}`);
  return (
    <RunForm
      draft={draft}
      spec={{
        workload: "polymul",
        degrees,
        loads,
        methods,
        threads,
        load_cores,
        rules,
        iterations: lists.iterations?.[0],
        repetitions: lists.repetitions?.[0] ?? REPETITIONS,
      }}
      problems={problems}
      size={`${plural(methods.length, "method")} at ${plural(degrees.length * loads.length, "setting")}`}
      presets={
        <Presets
          presets={PRESETS}
          chosen={preset}
          onChoose={(each) =>
            change({ degrees: each.degrees.join(", "), loads: each.loads.join(", ") })
          }
        />
      }
    >
      <Section title="Degrees and load">
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          {FIELDS.map(([name, label, placeholder, hint]) => (
            <TextInput
              key={name}
              label={label}
              description={hint}
              placeholder={placeholder}
              value={params.get(name) ?? ""}
              error={problems[name] ?? refused[name]}
              onChange={(event) => change({ [name]: event.target.value })}
            />
          ))}
        </SimpleGrid>
      </Section>
      <Section
        title="Methods"
        description="The methods alternate in short blocks, so drift in the machine's speed affects them equally."
      >
        <Checkbox.Group
          aria-label="Methods"
          value={methods}
          error={problems.methods}
          onChange={(chosen) => change({ method: chosen.length > 0 ? chosen : [""] })}
        >
          <SimpleGrid cols={{ base: 2, sm: 5 }} spacing={4} verticalSpacing="sm" mb="xs">
            {ALL_METHODS.map((method) => (
              <Checkbox key={method} value={method} label={METHODS[method].title} />
            ))}
          </SimpleGrid>
        </Checkbox.Group>
        {auto && (
          <Text size="sm" c="dimmed">
            {rules
              ? `Auto will follow the orchestrator's rules for ${only}.`
              : "Auto will follow rules fitted in a short pass before the run."}
          </Text>
        )}
      </Section>
    </RunForm>
  );
}

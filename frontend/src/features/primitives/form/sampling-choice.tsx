import { Radio, Stack, TextInput } from "@mantine/core";

import type { ParamChanges } from "@/shared/lib/url-state";

import type { Form, FormErrors } from "./form";

interface Props {
  form: Form;
  errors: FormErrors;
  onChange: (changes: ParamChanges) => void;
}

export function SamplingChoice({ form, errors, onChange }: Props) {
  return (
    <Stack gap="xs">
      <Radio.Group
        label="Sampling"
        value={form.fixed ? "fixed" : "adaptive"}
        onChange={(mode) => onChange({ sampling: mode === "fixed" ? mode : null })}
      >
        <Stack gap="xs" mt={6}>
          <Radio value="adaptive" label="Until precise, or out of time" />
          <Radio value="fixed" label="A fixed number of iterations" />
        </Stack>
      </Radio.Group>
      {form.fixed ? (
        <TextInput
          label="Iterations per row"
          inputMode="numeric"
          value={form.iterations}
          error={errors.iterations}
          onChange={(event) => onChange({ iterations: event.target.value })}
        />
      ) : (
        <TextInput
          label="Time cap in seconds (optional)"
          inputMode="decimal"
          placeholder="Grows with the size of the run"
          value={form.seconds}
          error={errors.max_seconds}
          onChange={(event) => onChange({ seconds: event.target.value })}
        />
      )}
    </Stack>
  );
}

import { PasswordInput } from "@mantine/core";

const MIN_LENGTH = 12;

/** The field `password` of a form that sets one. */
export function NewPassword({ label = "Password", error }: { label?: string; error?: string }) {
  return (
    <PasswordInput
      name="password"
      label={label}
      description={`At least ${MIN_LENGTH} characters.`}
      autoComplete="new-password"
      minLength={MIN_LENGTH}
      error={error}
      required
      withAsterisk={false}
    />
  );
}

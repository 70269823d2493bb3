import { Box, Button, Group, PasswordInput, Text } from "@mantine/core";

import { errorAt, Form, FormFailure } from "@/shared/components/form";
import { NewPassword } from "@/shared/components/new-password";
import { Section } from "@/shared/components/section";

import { useChangePassword } from "../api/session";

export function PasswordSection({ name }: { name: string }) {
  const { mutate, error, isPending, isSuccess } = useChangePassword();
  return (
    <Section
      title="Password"
      description="A new password signs you out everywhere else. Your API tokens keep working."
    >
      <Box maw={380}>
        <Form
          onSubmit={(field, form) =>
            mutate(
              { current_password: field("current"), password: field("password") },
              { onSuccess: () => form.reset() },
            )
          }
        >
          {/* Tells a password manager whose password this is. */}
          <input hidden readOnly autoComplete="username" value={name} />
          <PasswordInput
            name="current"
            label="Current password"
            autoComplete="current-password"
            required
            withAsterisk={false}
          />
          <NewPassword label="New password" error={errorAt(error, "password")} />
          <FormFailure title="The password was not changed" error={error} fields={["password"]} />
          <Group>
            <Button type="submit" variant="default" loading={isPending}>
              Change the password
            </Button>
            <Text role="status" size="sm" c="var(--good)">
              {isSuccess && "The password has been changed."}
            </Text>
          </Group>
        </Form>
      </Box>
    </Section>
  );
}

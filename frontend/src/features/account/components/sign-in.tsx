import { Button, PasswordInput, Text, TextInput } from "@mantine/core";

import { Form, FormFailure } from "@/shared/components/form";

import { useSignIn } from "../api/session";
import { Entrance } from "./entrance";

export default function SignIn() {
  const { mutate, error, isPending } = useSignIn();
  return (
    <Entrance title="Sign in" description="This server's results are for its team.">
      <Form onSubmit={(field) => mutate({ name: field("name"), password: field("password") })}>
        <TextInput
          name="name"
          label="User name"
          autoComplete="username"
          autoCapitalize="none"
          required
          withAsterisk={false}
        />
        <PasswordInput
          name="password"
          label="Password"
          autoComplete="current-password"
          required
          withAsterisk={false}
        />
        <FormFailure
          title={error?.status === 429 ? "Wait before you try again" : "Not signed in"}
          error={error}
        />
        <Button type="submit" mt="xs" loading={isPending}>
          Sign in
        </Button>
        <Text size="xs" c="dimmed">
          An admin can give you an account or reset your password.
        </Text>
      </Form>
    </Entrance>
  );
}

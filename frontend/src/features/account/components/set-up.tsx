import { Button, TextInput } from "@mantine/core";

import { errorAt, Form, FormFailure } from "@/shared/components/form";
import { NewPassword } from "@/shared/components/new-password";

import { useSetUp } from "../api/session";
import { Entrance } from "./entrance";

export default function SetUp() {
  const { mutate, error, isPending } = useSetUp();
  return (
    <Entrance
      title="Set up this server"
      description="Create the first admin, who then adds the team and its machines."
    >
      <Form
        onSubmit={(field) =>
          mutate({ token: field("token"), name: field("name"), password: field("password") })
        }
      >
        <TextInput
          name="token"
          label="Set-up token"
          description="The server printed it on its console when it started."
          autoComplete="off"
          required
          withAsterisk={false}
        />
        <TextInput
          name="name"
          label="User name"
          autoComplete="username"
          autoCapitalize="none"
          error={errorAt(error, "name")}
          required
          withAsterisk={false}
        />
        <NewPassword error={errorAt(error, "password")} />
        <FormFailure
          title="The admin was not created"
          error={error}
          fields={["name", "password"]}
        />
        <Button type="submit" mt="xs" loading={isPending}>
          Make the admin
        </Button>
      </Form>
    </Entrance>
  );
}

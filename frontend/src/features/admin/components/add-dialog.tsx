import { Text, TextInput } from "@mantine/core";

import { ROLES } from "@/api/identity";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";
import { NewPassword } from "@/shared/components/new-password";
import { oneOf } from "@/shared/lib/url-state";

import { useAddPerson } from "../api/people";
import { RoleChoice } from "./role-choice";

export function AddDialog({ first, onClose }: { first: boolean; onClose: () => void }) {
  const add = useAddPerson();
  return (
    <FormDialog
      title={first ? "Add the first admin" : "Add a person"}
      action={first ? "Turn accounts on" : "Add"}
      mutation={add}
      fields={["name", "password"]}
      onClose={onClose}
      onSubmit={(field) => {
        const role = first ? "admin" : (oneOf(field("role"), ROLES) ?? "viewer");
        add.mutate(
          { name: field("name"), password: field("password"), role },
          { onSuccess: onClose },
        );
      }}
    >
      <TextInput
        name="name"
        label="User name"
        autoComplete="off"
        autoCapitalize="none"
        error={errorAt(add.error, "name")}
        required
        withAsterisk={false}
        data-autofocus
      />
      <NewPassword error={errorAt(add.error, "password")} />
      {!first && <RoleChoice initial="member" />}
      <Text size="sm" c="dimmed">
        {first
          ? "You then sign in with this name and password."
          : "Give them this password. They can change it on their account page."}
      </Text>
    </FormDialog>
  );
}

import { Radio, Stack } from "@mantine/core";

import { ROLES, type Role } from "@/api/identity";
import { capitalised } from "@/shared/lib/format";
import { ROLE_POWERS } from "@/shared/lib/roles";

/** The field `role` of a form. */
export function RoleChoice({ initial }: { initial: Role }) {
  return (
    <Radio.Group name="role" label="Role" defaultValue={initial}>
      <Stack gap="xs" mt={6}>
        {ROLES.map((role) => (
          <Radio
            key={role}
            value={role}
            label={capitalised(role)}
            description={`${capitalised(ROLE_POWERS[role])}.`}
          />
        ))}
      </Stack>
    </Radio.Group>
  );
}

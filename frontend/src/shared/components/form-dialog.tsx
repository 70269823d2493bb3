import { Button, Group, Modal } from "@mantine/core";
import { Fragment, type ComponentProps, type ReactNode } from "react";

import type { ApiError } from "@/api/client";
import { useReturnFocus } from "@/shared/lib/return-focus";
import type { Difference } from "@/shared/lib/shared-edit";

import { EditConflict } from "./edit-conflict";
import { Form, FormFailure } from "./form";

interface Props {
  title: string;
  /** The button's words. */
  action: string;
  destructive?: boolean;
  /** One from `useSharedEdit` has a version, and the fields start afresh when that changes. */
  mutation: {
    error: ApiError | null;
    isPending: boolean;
    version?: number;
    conflict?: Difference[] | null;
  };
  /** The fields that show their own errors. */
  fields?: string[];
  onSubmit: ComponentProps<typeof Form>["onSubmit"];
  onClose: () => void;
  children: ReactNode;
}

/** A small form or a confirmation, open for as long as it is rendered. */
export function FormDialog({
  title,
  action,
  destructive,
  mutation,
  fields,
  onSubmit,
  onClose,
  children,
}: Props) {
  useReturnFocus();
  return (
    <Modal opened title={title} onClose={onClose}>
      <Form onSubmit={onSubmit}>
        <Fragment key={mutation.version}>
          {children}
          {mutation.conflict && <EditConflict differences={mutation.conflict} />}
        </Fragment>
        <FormFailure title="Nothing was changed" error={mutation.error} fields={fields} />
        <Group justify="flex-end" gap="xs" mt="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            color={destructive ? "red.9" : undefined}
            loading={mutation.isPending}
          >
            {action}
          </Button>
        </Group>
      </Form>
    </Modal>
  );
}

import { Button, Text, type ButtonProps } from "@mantine/core";
import { useState } from "react";

import type { ApiError } from "@/api/client";
import { FormDialog } from "@/shared/components/form-dialog";

interface Props extends ButtonProps {
  question: string;
  change: { isPending: boolean; error: ApiError | null };
  onConfirm: () => void;
}

/** Asks before something is removed for good. */
export function ConfirmButton({ question, change, onConfirm, ...button }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button variant="default" {...button} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          title={question}
          action="Remove"
          destructive
          mutation={change}
          onSubmit={() => onConfirm()}
          onClose={() => setAsking(false)}
        >
          <Text size="sm">This cannot be undone.</Text>
        </FormDialog>
      )}
    </>
  );
}

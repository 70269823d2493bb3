import { Button, Group, Modal, Text, type ButtonProps } from "@mantine/core";
import { useState } from "react";

import type { ApiError } from "@/api/client";
import { Failure } from "@/shared/components/query-view";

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
      <Modal
        opened={asking}
        onClose={() => setAsking(false)}
        title="This cannot be undone"
        withCloseButton={false}
      >
        <Text mb="md" style={{ overflowWrap: "anywhere" }}>
          {question}
        </Text>
        {change.error && <Failure title="It was not removed" error={change.error} />}
        <Group justify="flex-end" gap="xs" mt="md">
          <Button variant="default" onClick={() => setAsking(false)}>
            Keep
          </Button>
          <Button color="red.9" loading={change.isPending} onClick={onConfirm}>
            Remove
          </Button>
        </Group>
      </Modal>
    </>
  );
}

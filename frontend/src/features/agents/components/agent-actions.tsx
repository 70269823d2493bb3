import { Box, Button, Group, Text } from "@mantine/core";
import { useState } from "react";

import type { Agent } from "@/api/types";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";
import { Failure } from "@/shared/components/query-view";
import { plural } from "@/shared/lib/format";
import { useSharedEdit } from "@/shared/lib/shared-edit";

import { useChangeAgent, useRevokeAgent } from "../api/fleet";
import { parseLabels } from "../wording";
import { LabelsInput } from "./labels";

export function AgentActions({ agent }: { agent: Agent }) {
  const pause = useChangeAgent(agent.id);
  const [dialog, setDialog] = useState<"labels" | "revoke" | null>(null);
  const close = () => setDialog(null);
  return (
    <>
      <Group gap={6}>
        <Button variant="default" size="xs" onClick={() => setDialog("labels")}>
          Edit labels
        </Button>
        <Button
          variant="default"
          size="xs"
          loading={pause.isPending}
          onClick={() => pause.mutate({ paused: !agent.paused })}
        >
          {agent.paused ? "Resume" : "Pause"}
        </Button>
        <Button
          variant="default"
          size="xs"
          c="var(--mantine-color-error)"
          onClick={() => setDialog("revoke")}
        >
          Revoke
        </Button>
      </Group>
      {pause.error && (
        <Box w="100%">
          <Failure title="Nothing was changed" error={pause.error} />
        </Box>
      )}
      {dialog === "labels" && <LabelsDialog agent={agent} onClose={close} />}
      {dialog === "revoke" && <RevokeDialog agent={agent} onClose={close} />}
    </>
  );
}

interface DialogProps {
  agent: Agent;
  onClose: () => void;
}

function LabelsDialog({ agent, onClose }: DialogProps) {
  const change = useSharedEdit({
    opened: agent,
    labels: { labels: "Labels" },
    mutation: useChangeAgent(agent.id),
    body: (mine: Pick<Agent, "labels">, { version }) => ({ ...mine, version }),
  });
  return (
    <FormDialog
      title={`Edit ${agent.name}`}
      action="Save"
      mutation={change}
      fields={["labels"]}
      onClose={onClose}
      onSubmit={(field) => change.save({ labels: parseLabels(field("labels")) }, onClose)}
    >
      <LabelsInput initial={change.values.labels} error={errorAt(change.error, "labels")} />
    </FormDialog>
  );
}

function RevokeDialog({ agent, onClose }: DialogProps) {
  const revoke = useRevokeAgent();
  const jobs = agent.queued_jobs + agent.queue.filter(({ status }) => status === "running").length;
  return (
    <FormDialog
      title={`Revoke ${agent.name}?`}
      action="Revoke"
      destructive
      mutation={revoke}
      onClose={onClose}
      onSubmit={() => revoke.mutate(agent.id, { onSuccess: onClose })}
    >
      <Text size="sm">
        The agent loses access at once
        {jobs > 0 && `, which fails its ${plural(jobs, "unfinished job")}`}. Its measurements stay.{" "}
        {agent.name === "local"
          ? "As the server's own agent, it comes back when the server restarts."
          : "To come back, it needs a new invitation."}
      </Text>
    </FormDialog>
  );
}

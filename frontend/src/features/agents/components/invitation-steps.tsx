import { Alert, Button, List, Loader, Stack } from "@mantine/core";

import { Copyable } from "@/shared/components/copyable";
import { Section } from "@/shared/components/section";
import { WithCode } from "@/shared/components/with-code";
import { when } from "@/shared/lib/format";

import { useProgress, type IssuedInvitation, type Progress } from "../api/invitations";

const NEWS: Record<Progress, { colour: string; words: (name: string) => string }> = {
  waiting: { colour: "indigo", words: (name) => `Waiting for ${name} to enrol.` },
  enrolled: { colour: "teal", words: (name) => `${name} has enrolled. Now start it.` },
  running: { colour: "teal", words: (name) => `${name} has enrolled and is online.` },
  lapsed: {
    colour: "orange",
    words: (name) => `This invitation is no longer valid. Invite ${name} again.`,
  },
};

interface Props {
  invitation: IssuedInvitation;
  onDone: () => void;
}

export function InvitationSteps({ invitation, onDone }: Props) {
  const { name, steps, notes, token, expires_at } = invitation;
  const progress = useProgress(invitation).data ?? "waiting";
  const { colour, words } = NEWS[progress];
  const unused = progress === "waiting";
  return (
    <Section
      title={`Enrol ${name}`}
      description={
        unused &&
        `Run these on the new machine. They are shown only now, and enrol one agent until ${when(expires_at)}.`
      }
      actions={
        <Button variant="default" size="xs" onClick={onDone}>
          Close
        </Button>
      }
    >
      <Stack gap="md">
        <Alert role="status" color={colour} py="xs" icon={unused && <Loader size={16} />}>
          {words(name)}
        </Alert>
        {unused && (
          <List size="sm" spacing={2}>
            {notes.map((note) => (
              <List.Item key={note}>
                <WithCode>{note}</WithCode>
              </List.Item>
            ))}
          </List>
        )}
        {steps
          .filter(({ commands }) => unused || (progress !== "lapsed" && !commands.includes(token)))
          .map(({ title, commands }) => (
            <Copyable key={title} title={title} text={commands} />
          ))}
        {unused && (
          <Copyable
            title="Where pqlab is already installed, “pqlab agent enrol” asks for this token"
            text={token}
          />
        )}
      </Stack>
    </Section>
  );
}

import {
  Alert,
  Anchor,
  Button,
  Checkbox,
  FileButton,
  Group,
  Modal,
  Stack,
  Tabs,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useEffect, useMemo, useState } from "react";

import { Loading } from "@/shared/components/query-view";

import { useImport, usePreview, type Offer } from "../api/changes";
import classes from "../readiness.module.css";
import { ImportPreview } from "./import-preview";
import { ProbeChoice } from "./probe-choice";

/** Nothing is stored until its preview has been seen and accepted. */
export default function ImportDialog({
  system = "",
  onClose,
}: {
  system?: string;
  onClose: () => void;
}) {
  const [source, setSource] = useState<Pick<Offer, "files" | "probe_run"> | null>(null);
  const [name, setName] = useState(system);
  const [replace, setReplace] = useState(false);
  const [settledName] = useDebouncedValue(name, 400);
  const offer = useMemo(
    () => source && { ...source, system: settledName.trim() || null, replace_assets: replace },
    [source, settledName, replace],
  );
  const [preview, accept] = [usePreview(), useImport()];
  const { mutate: look, reset } = preview;
  useEffect(() => (offer ? look(offer) : reset()), [offer, look, reset]);
  const error = preview.error ?? (accept.variables === offer ? accept.error : null);

  return (
    <Modal opened onClose={onClose} title="Import into the inventory" size="xl">
      <Stack>
        <Tabs defaultValue="files" onChange={() => setSource(null)}>
          <Tabs.List mb="md">
            <Tabs.Tab value="files">Files</Tabs.Tab>
            <Tabs.Tab value="probe">TLS probe</Tabs.Tab>
          </Tabs.List>
          <Tabs.Panel value="files">
            <FileChoice
              files={source?.files ?? []}
              onChange={(files) => files.length > 0 && setSource({ files })}
            />
          </Tabs.Panel>
          <Tabs.Panel value="probe">
            <ProbeChoice value={source?.probe_run ?? null} onChange={setSource} />
          </Tabs.Panel>
        </Tabs>
        <TextInput
          label="System"
          description="What the CBOMs, certificates or probe belong to. Left empty, each names its own. A spreadsheet always does."
          maxLength={200}
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <Checkbox
          label="Remove these systems' assets that came from elsewhere"
          checked={replace}
          onChange={(event) => setReplace(event.currentTarget.checked)}
        />
        {preview.isPending && <Loading />}
        {error && (
          <Alert color="red" title="Nothing was imported">
            {error.message}
          </Alert>
        )}
        {preview.data && <ImportPreview preview={preview.data} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            disabled={!preview.data || name !== settledName}
            loading={accept.isPending}
            onClick={() => offer && accept.mutate(offer, { onSuccess: onClose })}
          >
            Accept the import
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function FileChoice({ files, onChange }: { files: File[]; onChange: (files: File[]) => void }) {
  // A new input each time, so that a corrected file of the same name counts as a change.
  const [choices, setChoices] = useState(0);
  const choose = (chosen: File[]) => {
    onChange(chosen);
    setChoices(choices + 1);
  };
  return (
    <div
      className={classes.drop}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        choose([...event.dataTransfer.files]);
      }}
    >
      <FileButton
        key={choices}
        multiple
        onChange={choose}
        inputProps={{ "aria-label": "Files to import" }}
      >
        {(props) => (
          <Button variant="light" {...props}>
            Choose or drop files
          </Button>
        )}
      </FileButton>
      <Text size="sm" fw={600} mt="xs" lineClamp={2}>
        {files.map(({ name }) => name).join(", ")}
      </Text>
      <Text size="sm" c="dimmed" mt="xs">
        CycloneDX CBOMs, certificates (PEM or DER) and spreadsheets, of up to 20 MiB each. Start a
        sheet from the <Template form="xlsx" /> or <Template form="csv" /> template. Private keys
        are never stored.
      </Text>
    </div>
  );
}

function Template({ form }: { form: string }) {
  return (
    <Anchor href={`/api/readiness/templates/${form}`} download inherit>
      {form}
    </Anchor>
  );
}

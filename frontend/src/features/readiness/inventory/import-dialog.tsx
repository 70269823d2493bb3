import {
  Alert,
  Anchor,
  Button,
  Checkbox,
  Group,
  Modal,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useEffect, useMemo, useState } from "react";

import { EditConflict } from "@/shared/components/edit-conflict";
import { FileDrop } from "@/shared/components/file-drop";
import { Loading } from "@/shared/components/query-view";

import { useImport, useOutlook, type Offer, type Outlook } from "../api/changes";
import classes from "../readiness.module.css";
import { ColumnMapping, type Corrections } from "./column-mapping";
import { ImportPreview } from "./import-preview";

const UNCORRECTED: Corrections = { mappings: {}, skipped_sheets: [] };

/** Nothing is stored until its preview has been seen and accepted. */
export default function ImportDialog({
  system = "",
  onClose,
}: {
  system?: string;
  onClose: () => void;
}) {
  const [source, setSource] = useState<Pick<Offer, "files"> | null>(null);
  const [name, setName] = useState(system);
  const [replace, setReplace] = useState(false);
  const [corrections, setCorrections] = useState(UNCORRECTED);
  // The last one stays in view while the next is fetched, so that a column keeps the focus.
  const [outlook, setOutlook] = useState<Outlook | null>(null);
  const choose = (chosen: typeof source) => {
    setSource(chosen);
    setOutlook(null);
    setCorrections({ ...corrections, skipped_sheets: [] });
  };
  const [settledName] = useDebouncedValue(name, 400);
  const offer = useMemo(
    () =>
      source && {
        ...source,
        ...corrections,
        system: settledName.trim() || null,
        replace_assets: replace,
      },
    [source, corrections, settledName, replace],
  );
  const [preview, accept] = [useOutlook(), useImport()];
  const { mutate: look, reset } = preview;
  useEffect(() => (offer ? look(offer, { onSuccess: setOutlook }) : reset()), [offer, look, reset]);
  const [sent, setSent] = useState<Offer | null>(null);
  const refused = sent === offer ? accept.error : null;
  const saved = refused?.saved as Pick<Corrections, "mappings"> | null | undefined;
  const error = preview.error ?? outlook?.refusal ?? (saved ? null : refused);
  const submit = (accepted: Offer) => {
    setSent(accepted);
    accept.mutate(
      { ...accepted, version: outlook?.preview?.version },
      {
        onSuccess: onClose,
        onError: (refusal) => refusal.saved && look(accepted, { onSuccess: setOutlook }),
      },
    );
  };
  const sheets = new Set(outlook?.tables.map(({ file }) => file));
  const isOnlySheets = sheets.size > 0 && sheets.size === source?.files?.length;

  return (
    <Modal
      opened
      onClose={onClose}
      title="Import into the inventory"
      size={960}
      styles={{ content: { scrollPaddingBlock: 70 } }}
    >
      <Stack>
        <FileChoice
          files={source?.files ?? []}
          onChange={(files) => files.length > 0 && choose({ files })}
        />
        {!isOnlySheets && (
          <TextInput
            label="System"
            description="Name the system that the CBOMs, certificates or scans belong to, or leave this empty to take the name from each file. A spreadsheet always names its own systems."
            maxLength={200}
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          />
        )}
        <Checkbox
          label="Remove these systems' assets that came from elsewhere"
          checked={replace}
          onChange={(event) => setReplace(event.currentTarget.checked)}
        />
        {preview.isPending && !outlook && <Loading />}
        {error && (
          <Alert color="red" title="Nothing was imported">
            {error.message}
          </Alert>
        )}
        {saved && (
          <EditConflict
            title="Not imported: the inventory was changed after this preview"
            differences={differences(saved.mappings, corrections.mappings)}
          >
            The preview below is up to date now. Check it and accept again.
          </EditConflict>
        )}
        {outlook && (
          <ColumnMapping
            tables={outlook.tables}
            refused={!outlook.preview}
            value={corrections}
            onChange={setCorrections}
          />
        )}
        {outlook?.preview && !preview.error && <ImportPreview preview={outlook.preview} />}
        <Group justify="flex-end" gap="xs" className={classes.footer}>
          {/* The columns may push the preview out of view. */}
          {sheets.size > 0 && (
            <Text size="sm" c="dimmed" mr="auto" visibleFrom="sm" aria-hidden>
              {outlook?.preview?.summary}
            </Text>
          )}
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            disabled={!preview.data?.preview || name !== settledName}
            loading={accept.isPending}
            onClick={() => offer && submit(offer)}
          >
            Accept the import
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

/** The columns that someone else has corrected, in layouts that this user corrected too. */
function differences(saved: Corrections["mappings"], mine: Corrections["mappings"]) {
  const text = (targets: Record<string, string> = {}) =>
    Object.entries(targets)
      .map(([letter, target]) => `${letter}: ${target.replaceAll("_", " ")}`)
      .join("\n");
  return Object.keys(saved)
    .filter((layout) => layout in mine)
    .map((layout, index) => ({
      label: index ? `Columns of table ${index + 1}` : "Columns",
      saved: text(saved[layout]),
      mine: text(mine[layout]),
    }));
}

function FileChoice({ files, onChange }: { files: File[]; onChange: (files: File[]) => void }) {
  const chosen = files.length > 0;
  return (
    <FileDrop
      label="Files to import"
      action="Choose or drop files"
      multiple
      chosen={chosen}
      onChoose={onChange}
    >
      {chosen ? (
        <Text size="sm" fw={600} lineClamp={2}>
          {files.map(({ name }) => name).join(", ")}
        </Text>
      ) : (
        <Text size="sm" c="dimmed">
          pqlab reads spreadsheets in any layout, CycloneDX CBOMs, certificates, and the output of
          pqlab scan, nmap, testssl.sh, ssh-audit or Zeek, of up to 20 MiB each. You can start a
          spreadsheet from the <Template form="xlsx" /> or <Template form="csv" /> template. Private
          keys are never stored.
        </Text>
      )}
    </FileDrop>
  );
}

function Template({ form }: { form: string }) {
  return (
    <Anchor href={`/api/readiness/templates/${form}`} download inherit>
      {form}
    </Anchor>
  );
}

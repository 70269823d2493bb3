import { Stack } from "@mantine/core";

import { ImportNotes } from "@/shared/components/import-notes";
import { Page } from "@/shared/components/page";
import { Failure, Loading } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { plural, when } from "@/shared/lib/format";
import { reported } from "@/shared/lib/host-facts";

import { usePreview, type Preview } from "./api/imports";
import { Confirmation } from "./components/confirmation";
import { FileChoice } from "./components/file-choice";
import { PreviewRows } from "./components/preview-rows";

export default function ImportPage() {
  const { mutate, data, error, isPending, variables: file } = usePreview();
  return (
    <Page title="Import" subtitle="Add results that were measured elsewhere to the archive.">
      <FileChoice chosen={data !== undefined} onChoose={mutate} />
      {isPending && <Loading />}
      {error && (
        <Failure title="The file was not read, so nothing was stored" error={error} verbatim />
      )}
      {data && file && (
        <>
          <Section title={data.file.name} description={summary(data)}>
            <Stack gap="md">
              <ImportNotes file={data.file} />
              <Confirmation file={file} preview={data} />
            </Stack>
          </Section>
          <Section title="Preview" description="Every row, as it will be stored.">
            <PreviewRows rows={data.rows} />
          </Section>
        </>
      )}
    </Page>
  );
}

function summary({ file, rows, host, started_at }: Preview): string {
  const hardware = reported(host.cpu) ?? reported(host.architecture);
  const where = hardware ? `, on ${hardware}` : "";
  const date = file.dated ? `, from ${when(started_at)}` : "";
  return `${plural(rows.length, "row")} of ${file.description}${where}${date}.`;
}

import {
  Button,
  Divider,
  Group,
  Modal,
  NativeSelect,
  SegmentedControl,
  Stack,
  Text,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useContext, useState } from "react";
import { Link } from "react-router";

import type { ApiError } from "@/api/client";
import type { Schemas } from "@/api/types";
import { QueryView } from "@/shared/components/query-view";

import { getFigures, idsOf } from "./export-table";
import { asPng, pictureOf } from "./picture";
import { PrintedFigures } from "./printed-figures";
import { readTable, type Sheet } from "./read-table";
import { save } from "./save";
import { SheetExport } from "./sheet-export";

interface Props {
  title: string;
  content: Element;
  onClose: () => void;
}

export default function ExportDialog({ title, content, onClose }: Props) {
  // Read once, so that rows that arrive meanwhile do not shift what is ticked.
  const [sheets] = useState(() => {
    const about = content.querySelector("h2 + p")?.textContent ?? "";
    return [...content.querySelectorAll("table")].map((table) => readTable(table, title, about));
  });
  const [index, setIndex] = useState(0);
  const sheet = sheets[index];
  const printed = useContext(PrintedFigures);
  return (
    <Modal
      opened
      size={sheet ? "xl" : "sm"}
      zIndex={300}
      title={`Export: ${title}`}
      onClose={onClose}
    >
      <Stack gap="sm">
        {sheets.length > 1 && (
          <NativeSelect
            label="Table"
            data={sheets.map((each, at) => ({ value: String(at), label: each.table.title }))}
            onChange={(event) => setIndex(Number(event.currentTarget.value))}
          />
        )}
        {sheet && <TableExport key={index} sheet={sheet} />}
        {sheet && <Divider />}
        {!printed?.sections.includes(title) && <PictureExport title={title} content={content} />}
        {printed && (
          <Button variant="light" component={Link} to={printed.path}>
            Table and figures for a paper
          </Button>
        )}
      </Stack>
    </Modal>
  );
}

function PictureExport({ title, content }: Omit<Props, "onClose">) {
  const png = useMutation({
    mutationFn: async () => save(await asPng(pictureOf(content)), title, "png"),
  });
  return (
    <>
      <Group gap="xs">
        <Text size="sm" mr="xs">
          As a picture, on white
        </Text>
        <Button variant="light" onClick={() => save(pictureOf(content).svg, title, "svg")}>
          SVG
        </Button>
        <Button variant="light" loading={png.isPending} onClick={() => png.mutate()}>
          PNG
        </Button>
      </Group>
      {png.error && (
        <Text role="alert" size="sm" c="red">
          This browser could not draw the PNG ({png.error.message}). Try SVG.
        </Text>
      )}
    </>
  );
}

const SOURCES = {
  shown: ["As shown", "The table is exported with the words, units and ratios shown on the page."],
  paper: [
    "For a paper",
    "Measurements are given in one unit, with their intervals and sample counts. A caption names the machine and the libraries.",
  ],
  exact: ["Exact figures", "You choose the fields, and each is exported as a plain number."],
} as const;
type Source = keyof typeof SOURCES;

function TableExport({ sheet }: { sheet: Sheet }) {
  const [source, setSource] = useState<Source>("shown");
  if (idsOf(sheet).length === 0) return <SheetExport sheet={sheet} />;
  return (
    <>
      <SegmentedControl
        aria-label="Figures"
        value={source}
        onChange={(value) => setSource(value as Source)}
        data={Object.entries(SOURCES).map(([value, [label]]) => ({ value, label }))}
        styles={{ label: { paddingInline: 4 } }}
      />
      <Text size="sm" c="dimmed">
        {SOURCES[source][1]}
      </Text>
      {source === "shown" ? (
        <SheetExport sheet={sheet} />
      ) : (
        <MeasurementsExport key={source} shown={sheet} forPaper={source === "paper"} />
      )}
    </>
  );
}

function MeasurementsExport({ shown, forPaper }: { shown: Sheet; forPaper: boolean }) {
  const ids = idsOf(shown);
  const figures = useQuery<Schemas["ExportedTables"], ApiError>({
    queryKey: ["export", ids],
    queryFn: () => getFigures(ids),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  return (
    <QueryView query={figures} what="the figures">
      {({ table, paper }) => (
        <SheetExport
          sheet={{
            table: { ...((forPaper && paper) || table), title: shown.table.title },
            measurements: ids.map((id) => [id]),
          }}
        />
      )}
    </QueryView>
  );
}

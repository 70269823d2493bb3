import { Code, Text } from "@mantine/core";

import { FileDrop } from "@/shared/components/file-drop";

import { MAX_MIB } from "../api/imports";

export function FileChoice({
  chosen,
  onChoose,
}: {
  chosen: boolean;
  onChoose: (file: File) => void;
}) {
  return (
    <FileDrop
      label="File"
      action={chosen ? "Choose another file" : "Choose a file"}
      chosen={chosen}
      onChoose={([file]) => file && onChoose(file)}
    >
      {!chosen && (
        <>
          <Text size="sm">or drop it here. You see its rows before anything is stored.</Text>
          <Text size="sm" c="dimmed" maw={620}>
            pqlab reads a result file from <Code>pqlab bench --output</Code>; the output of liboqs's{" "}
            <Code>speed_kem</Code> or <Code>speed_sig</Code>, of <Code>openssl speed</Code> or of{" "}
            <Code>bssl speed</Code>; a PQC-LEO CSV; or figures from a paper, as a CSV with the
            columns <Code>Algorithm,Operation,Time,Unit</Code>. The limit is {MAX_MIB} MiB.
          </Text>
        </>
      )}
    </FileDrop>
  );
}

import { Button, FileButton, Paper, Stack } from "@mantine/core";
import { useRef, useState, type DragEvent, type ReactNode } from "react";

interface Props {
  /** Of the file input, for a screen reader. */
  label: string;
  /** The button's words. */
  action: string;
  multiple?: boolean;
  /** Once something is chosen, the area shrinks to make room for its preview. */
  chosen: boolean;
  onChoose: (files: File[]) => void;
  children: ReactNode;
}

export function FileDrop({ label, action, multiple, chosen, onChoose, children }: Props) {
  const [over, setOver] = useState(false);
  const reset = useRef<() => void>(null);
  function choose(files: File[]) {
    if (files.length > 0) onChoose(files);
    // Or the same file, once corrected, could not be chosen again.
    reset.current?.();
  }
  function hover(event: DragEvent, isOver: boolean) {
    event.preventDefault();
    setOver(isOver);
  }
  return (
    <Paper
      p={chosen ? "sm" : { base: "md", sm: "xl" }}
      bd={`1.5px dashed var(${over ? "--mantine-color-anchor" : "--mantine-color-default-border"})`}
      onDragOver={(event) => hover(event, true)}
      onDragLeave={(event) => hover(event, false)}
      onDrop={(event) => {
        hover(event, false);
        choose([...event.dataTransfer.files]);
      }}
    >
      <Stack align="center" gap="xs" ta="center">
        <FileButton
          multiple={multiple}
          onChange={(files) => choose([files ?? []].flat())}
          resetRef={reset}
          inputProps={{ "aria-label": label }}
        >
          {(props) => (
            <Button {...props} variant={chosen ? "default" : "filled"}>
              {action}
            </Button>
          )}
        </FileButton>
        {children}
      </Stack>
    </Paper>
  );
}

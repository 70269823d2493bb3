import { Box, Text } from "@mantine/core";

import { Headline } from "@/shared/components/headline";
import { Caution } from "@/shared/components/notes";

import type { Summary } from "../types";

export function Finding({ summary }: { summary: Summary }) {
  return (
    <>
      <Headline>{summary.headline}</Headline>
      {summary.parallel_toom_cook && <Text mt="xs">{summary.parallel_toom_cook}</Text>}
      {summary.caveats.map((caveat) => (
        <Box key={caveat} mt="sm">
          <Caution>{caveat}</Caution>
        </Box>
      ))}
    </>
  );
}

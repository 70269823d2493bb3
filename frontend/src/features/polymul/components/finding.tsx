import { Box, Text } from "@mantine/core";

import { Caution } from "@/shared/components/notes";
import { withUnitsAttached } from "@/shared/lib/format";

import type { Summary } from "../types";

export function Finding({ summary }: { summary: Summary }) {
  return (
    <>
      <Text fz={{ base: 18, sm: 23 }} fw={600} lh={1.35} lts="-0.012em" c="bright">
        {withUnitsAttached(summary.headline ?? "")}
      </Text>
      {summary.parallel_toom_cook && <Text mt="xs">{summary.parallel_toom_cook}</Text>}
{summary.caveats.map((caveat) => <Box key={caveat} mt="sm"><Caution>{caveat}</Caution></Box>)}
</>);}

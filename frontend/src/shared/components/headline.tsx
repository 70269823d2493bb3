import { Text, type TextProps } from "@mantine/core";

import { unbroken } from "@/shared/lib/unbroken";

interface Props extends Pick<TextProps, "fz" | "mb"> {
  children: string | null;
}

/** A page's answer, in one sentence. */
export function Headline({ children, fz = { base: 18, sm: 23 }, mb }: Props) {
  return (
    <Text fz={fz} mb={mb} fw={600} lh={1.35} lts="-0.012em" c="bright">
      {children && unbroken(children)}
    </Text>
  );
}

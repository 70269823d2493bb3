import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";

import { capitalised } from "@/shared/lib/format";

import { useFoundAlgorithm } from "../api/find-algorithm";

/** The server's suggestion, which is the one that the command line gives. */
export function NoMatch({ search }: { search: string }) {
  const [name] = useDebouncedValue(search.trim(), 200);
  const { error } = useFoundAlgorithm(name);
  return (
    <Text role="status" size="sm" ta="center" py="xl" style={{ overflowWrap: "anywhere" }}>
      {error ? capitalised(error.message) : "No algorithm matches."}
    </Text>
  );
}

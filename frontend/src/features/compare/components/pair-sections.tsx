import { Button, Group, Text } from "@mantine/core";
import { Link } from "react-router";

import { useCatalog } from "@/api/get-catalog";
import { useMay } from "@/api/identity";
import type { Comparison, Kind } from "@/api/types";
import { Section } from "@/shared/components/section";
import { distinct } from "@/shared/lib/lists";
import { newRunPath } from "@/shared/lib/runs";

import { PairTable } from "./pair-table";

const OWN_RUN = "A run that measured both is preferred, so times can differ from those above.";

interface Props {
  comparison: Comparison;
  /** A filter or a run scope may be what hides the pairs. */
  narrowed: boolean;
}

export function SpeedupsSection({ comparison: { speedups, kind, statistic }, narrowed }: Props) {
  const paths = distinct(
    speedups.flatMap(
      (pair) => (pair.second_code_path !== pair.first_code_path && pair.second_code_path) || [],
    ),
  );
  const title = `Speed-up from reference to ${paths.length > 0 ? paths.join(" and ") : "optimised"} code`;
  return (
    <Section
      title={title}
      description={`This compares the optimised liboqs build with the reference build. Each row gives the ratio, its 95% interval and the two ${statistic}s. ${OWN_RUN}`}
    >
      {speedups.length > 0 ? (
        <PairTable
          label="Speed-ups"
          pairs={speedups}
          kind={kind}
          subject="second"
          sortParam="speedup-sort"
        />
      ) : (
        <NoPairs
          needs="on both liboqs and liboqs-ref"
          preset="vector"
          kind={kind}
          narrowed={narrowed}
        />
      )}
    </Section>
  );
}

export function OwnCodeSection({ comparison }: Pick<Props, "comparison">) {
  const { own_code, kind, statistic } = comparison;
  return (
    <Section
      title="Your code against a library"
      description={`This compares the code that you compiled with the same algorithm in a built-in library. Each row gives the ratio, its 95% interval and the two ${statistic}s. ${OWN_RUN}`}
    >
      <PairTable
        label="Your code"
        pairs={own_code}
        kind={kind}
        subject="first"
        sortParam="own-code-sort"
      />
    </Section>
  );
}

export function BindingsSection({ comparison: { bindings, kind, statistic }, narrowed }: Props) {
  return (
    <Section
      title="Cost of a Python binding"
      description={`This compares each Python binding with its native library. Each row gives the ratio, its 95% interval and the two ${statistic}s. ${OWN_RUN}`}
    >
      {bindings.length > 0 ? (
        <PairTable
          label="Binding costs"
          pairs={bindings}
          kind={kind}
          subject="first"
          sortParam="binding-sort"
        />
      ) : (
        <NoPairs
          needs="both natively and through Python"
          preset="bindings"
          kind={kind}
          narrowed={narrowed}
        />
      )}
    </Section>
  );
}

function NoPairs({
  needs,
  preset,
  kind,
  narrowed,
}: {
  needs: string;
  preset: string;
  kind: Kind;
  narrowed: boolean;
}) {
  const mayRun = useMay("member");
  const catalog = useCatalog().data;
  const suite = catalog?.suites.find(({ name }) => name === preset);
  const fits = catalog?.algorithms.some(
    ({ algorithm, kinds }) =>
      kinds.includes(kind) && suite?.spec.algorithms.includes(algorithm.name),
  );
  return (
    <Group justify="space-between" bg="var(--page)" p="sm" bdrs="md">
      <Text size="sm" flex="1 1 280px">
        No algorithm {narrowed ? "in this view was" : "has been"} measured {needs}.
        {narrowed && " A filter or the run scope may be hiding some."}
      </Text>
      {/* A preset with nothing of this kind would not fill the table, so only its libraries are kept. */}
      {suite && mayRun && (
        <Button
          component={Link}
          variant="default"
          size="xs"
          to={newRunPath(fits ? suite.spec : { ...suite.spec, algorithms: [] })}
        >
          {fits ? `Set up “${suite.title}”` : "Choose algorithms to measure this way"}
        </Button>
      )}
    </Group>
  );
}

import { isActive } from "@/shared/lib/runs";
import type { ResultsProps } from "@/shared/lib/workloads";

import { Answers } from "./answers";
import { Rows } from "./rows";

export default function PrimitivesResults({ run }: ResultsProps<"primitives">) {
  return (
    <>
      {!isActive(run) && <Answers run={run} />}
      <Rows run={run} />
    </>
  );
}

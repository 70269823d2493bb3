import { Suspense, type ReactNode } from "react";

import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Loading } from "@/shared/components/query-view";

/** For a chart that loads on demand, and whose failure leaves the page standing. */
export function ChartSlot({ children }: { children: ReactNode }) {
  return (
    <ErrorBoundary>
      <Suspense fallback={<Loading />}>{children}</Suspense>
    </ErrorBoundary>
  );
}

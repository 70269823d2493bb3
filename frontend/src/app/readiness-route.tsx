import { Route, Routes, useParams } from "react-router";

import { PortfolioPage } from "@/features/readiness/portfolio-page";
import { SystemPage } from "@/features/readiness/system-page";
import { parseId } from "@/shared/lib/url-state";

import { NotFound } from "./not-found";

export default function ReadinessRoute() {
  return (
    <Routes>
      <Route index element={<PortfolioPage />} />
      <Route path="systems/:id" element={<SystemRoute />} />
      <Route path="*" element={<NotFound />} />
    </Routes>
  );
}

function SystemRoute() {
  const id = parseId(useParams().id);
  return id === undefined ? <NotFound /> : <SystemPage key={id} id={id} />;
}

import { lazy } from "react";
import { Route, Routes } from "react-router";

import { RunsPage } from "@/features/runs/runs-page";

import { Layout } from "./layout";
import type { NavigationEntry } from "./navigation";
import { NotFound } from "./not-found";

const NewRunPage = lazy(async () => ({
  default: (await import("@/features/new-run/new-run-page")).NewRunPage,
}));
const RunRoute = lazy(() => import("./run-route"));
const CompareRoute = lazy(() => import("./compare-route"));

const NAVIGATION: NavigationEntry[] = [
  { to: "/compare", label: "Compare" },
  { to: "/", label: "Runs" },
  { to: "/runs/new", label: "New run", needs: "member" },
];

export function AppRoutes() {
  return (
    <Routes>
      <Route element={<Layout navigation={NAVIGATION} />}>
        <Route index element={<RunsPage />} />
        <Route path="runs/new" element={<NewRunPage />} />
        <Route path="runs/:id" element={<RunRoute />} />
        <Route path="compare" element={<CompareRoute />} />
        <Route path="*" element={<NotFound />} />
      </Route>
    </Routes>
  );
}

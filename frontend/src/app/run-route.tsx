import { useParams } from "react-router";

import { MeasurementDrawer } from "@/features/measurement/measurement-drawer";
import { RunPage } from "@/features/run/run-page";
import { RunNotes } from "@/features/runs/run-notes";
import { parseId } from "@/shared/lib/url-state";

import { NotFound } from "./not-found";

export default function RunRoute() {
  const id = parseId(useParams().id);
  if (id === undefined) return <NotFound />;
  return (
    <>
      <RunPage key={id} id={id} Notes={RunNotes} />
      <MeasurementDrawer />
    </>
  );
}

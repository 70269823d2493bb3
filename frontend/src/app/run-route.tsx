import { useParams } from "react-router";

import { MeasurementDrawer } from "@/features/measurement/measurement-drawer";
import { RunPage } from "@/features/run/run-page";
import { parseId } from "@/shared/lib/url-state";

import { NotFound } from "./not-found";

export default function RunRoute() {
  const id = parseId(useParams().id);
  if (id === undefined) return <NotFound />;
  return (
    <>
      <RunPage key={id} id={id} />
      <MeasurementDrawer />
    </>
  );
}

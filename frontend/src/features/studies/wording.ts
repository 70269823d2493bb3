import { capitalised } from "@/shared/lib/format";

import type { Study } from "./types";

export function sizeTitle({ name, minutes, has_budget }: Study["sizes"][number]): string {
  const length = minutes < 1 ? `${Math.round(minutes * 60)} s` : `${minutes} min`;
  return `${capitalised(name)}: ${has_budget ? "up to" : "about"} ${length}`;
}

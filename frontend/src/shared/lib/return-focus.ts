import { useEffect, useState } from "react";

/** A modal that is unmounted while open does not hand the focus back by itself. */
export function useReturnFocus() {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => (opener as HTMLElement | null)?.focus({ preventScroll: true }), [opener]);
}

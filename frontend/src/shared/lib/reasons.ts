interface Subject {
  algorithm: string;
  implementation: string;
  error: string | null;
}

/** A row's error, less the opening that names the row: the page shows that beside it. */
export function reasonOf({ algorithm, implementation, error }: Subject): string {
  const opening = `${algorithm} on ${implementation}: `;
  return (
    (error?.startsWith(opening) ? error.slice(opening.length) : error) || "no reason was given"
  );
}

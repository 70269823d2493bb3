/** A loader for `lazy` that also fetches the code which the user will need next. */
export function thenPreload<T>(load: () => Promise<T>, next: () => Promise<unknown>) {
  return async () => {
    const loaded = await load();
    // A failure is reported when that code is really asked for.
    next().catch(() => undefined);
    return loaded;
  };
}

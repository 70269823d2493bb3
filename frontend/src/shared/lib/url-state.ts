import { useLocation, useNavigate, useSearchParams } from "react-router";

/** Null, an empty string or an empty list removes the parameter. */
export type ParamChanges = Record<string, string | number | string[] | null>;

export function withParams(params: URLSearchParams, changes: ParamChanges): URLSearchParams {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    if (value === null || value === "") continue;
    for (const each of [value].flat()) next.append(name, String(each));
  }
  return next;
}

/** View state in the query string. A change replaces the entry, so Back leaves the page. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const { state } = useLocation();
  // From the address itself, since `params` is stale when one event makes two changes.
  const update = (changes: ParamChanges) =>
    setParams(withParams(new URLSearchParams(window.location.search), changes), {
      replace: true,
      state,
    });
  return [params, update] as const;
}

/**
 * The measurement whose drawer is open. Opening adds an entry to the history, so that Back closes
 * the drawer, and closing takes that entry off again.
 */
export function useOpenMeasurement() {
  const [params, update] = useUrlState();
  const [navigate, { state }] = [useNavigate(), useLocation()];
  function open(id: number | null) {
    const now = new URLSearchParams(window.location.search);
    const search = `?${withParams(now, { measurement: id })}`;
    if (!now.has("measurement")) {
      if (id !== null) void navigate(search, { state: { openedFrom: now.toString() } });
    } else if (id === null && `?${state?.openedFrom}` === search) void navigate(-1);
    else update({ measurement: id });
  }
  return [parseId(params.get("measurement")), open] as const;
}

export function parseId(text: string | null | undefined): number | undefined {
  return text && /^[1-9]\d{0,9}$/.test(text) ? Number(text) : undefined;
}

export function oneOf<T extends string>(text: string | null, choices: readonly T[]): T | undefined {
  return choices.find((choice) => choice === text);
}

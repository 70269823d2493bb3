/** What every request needs to know of the session. The session itself is in a cookie. */

let csrfToken: string | null = null;
const listeners = new Set<() => void>();

export function setCsrfToken(token: string | null) {
  csrfToken = token;
}

/** To send with all but GET. */
export function csrfHeaders(): Record<string, string> {
  return csrfToken ? { "X-CSRF-Token": csrfToken } : {};
}

/** A refusal may mean that the session has ended, or that the user's role has changed. */
export function noticeStatus(status: number) {
  if (status === 401 || status === 403) listeners.forEach((listener) => listener());
}

/** Returns the function that stops listening. */
export function onAccessRefused(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

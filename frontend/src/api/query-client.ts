import { QueryClient } from "@tanstack/react-query";

import type { ApiError } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
  }
}

export function createQueryClient() {
  return new QueryClient({
    // The server is usually on this machine, so it answers even when the browser is offline.
    defaultOptions: {
      queries: {
        networkMode: "always",
        retry: (failures, error) => failures < 1 && !error.isRefusal,
        retryDelay: 500,
      },
      mutations: { networkMode: "always" },
    },
  });
}

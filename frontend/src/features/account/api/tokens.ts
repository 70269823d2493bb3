import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Schemas } from "@/api/types";
import { useChange } from "@/api/use-change";

export type Token = Schemas["TokenView"];
export type IssuedToken = Schemas["IssuedToken"];

export function useTokens() {
  return useQuery({
    queryKey: ["tokens"],
    queryFn: () => request<Token[]>(api.GET("/api/account/tokens")),
  });
}

export function useCreateToken() {
  return useChange(["tokens"], (body: Schemas["NewToken"]) =>
    request<IssuedToken>(api.POST("/api/account/tokens", { body })),
  );
}

export function useDeleteToken() {
  return useChange(["tokens"], (token_id: number) =>
    request<undefined>(
      api.DELETE("/api/account/tokens/{token_id}", { params: { path: { token_id } } }),
    ),
  );
}

import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import { IDENTITY } from "@/api/identity";
import type { Schemas } from "@/api/types";
import { useChange } from "@/api/use-change";

export type Person = Schemas["UserView"];

// The change may be to the admin's own account, or may turn accounts on.
const STALE = ["people", IDENTITY];

export function usePeople() {
  return useQuery({
    queryKey: ["people"],
    queryFn: () => request<Person[]>(api.GET("/api/users")),
  });
}

export function useAddPerson() {
  return useChange(STALE, (body: Schemas["NewUser"]) =>
    request<Person>(api.POST("/api/users", { body })),
  );
}

export function useChangePerson(user_id: number) {
  return useChange(STALE, (body: Schemas["UserChange"]) =>
    request<Person>(api.PATCH("/api/users/{user_id}", { params: { path: { user_id } }, body })),
  );
}

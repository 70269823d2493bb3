import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { MeasurementDetail } from "@/api/types";

export function useMeasurement(id: number) {
  return useQuery({
    queryKey: ["measurement", id],
    queryFn: () =>
      request<MeasurementDetail>(
        api.GET("/api/measurements/{measurement_id}", { params: { path: { measurement_id: id } } }),
      ),
    refetchInterval: ({ state }) => (state.data?.provisional ? 2000 : false),
  });
}

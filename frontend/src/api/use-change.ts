import { useMutation, useQueryClient } from "@tanstack/react-query";

/** A mutation that is done only once the queries named in `stale` show its effect. */
export function useChange<Input, Output>(stale: string[], send: (input: Input) => Promise<Output>) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: send,
    // Passwords and tokens pass through here.
    gcTime: 0,
    onSuccess: () =>
      Promise.all(stale.map((name) => queryClient.invalidateQueries({ queryKey: [name] }))),
  });
}

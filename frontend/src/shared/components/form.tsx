import { Stack } from "@mantine/core";
import type { ReactNode } from "react";

import type { ApiError } from "@/api/client";
import { capitalised } from "@/shared/lib/format";

import { Failure } from "./query-view";

interface Props {
  /** Called with a function that gives the text of a field by its name. */
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => void;
  children: ReactNode;
}

export function Form({ onSubmit, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""), event.currentTarget);
      }}
    >
      <Stack gap="sm">{children}</Stack>
    </form>
  );
}

/** The server's refusal, if it is about that field or an item of it. */
export function errorAt(error: ApiError | null, field: string): string | undefined {
  return error?.field?.split(/[.[]/)[0] === field ? capitalised(error.message) : undefined;
}

interface FailureProps {
  title: string;
  error: ApiError | null;
  /** The fields that show their own errors. */
  fields?: string[];
}

export function FormFailure({ title, error, fields = [] }: FailureProps) {
  if (!error || fields.some((field) => errorAt(error, field))) return null;
  return <Failure title={title} error={error} />;
}

import { TagsInput, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";

import type { Run } from "@/api/types";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";

import { useEditRun } from "../api/change-run";
import { useRunFilters } from "../api/get-runs";

export function EditDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const edit = useEditRun(run.id);
  const [tags, setTags] = useState(run.tags);
  const known = useRunFilters().data?.tag;
  return (
    <FormDialog
      title={`Notes and tags of run ${run.id}`}
      action="Save"
      mutation={edit}
      fields={["title", "tags", "notes"]}
      onClose={onClose}
      onSubmit={(field) =>
        edit.mutate(
          {
            title: field("title") === run.title ? null : field("title"),
            notes: field("notes"),
            tags,
          },
          { onSuccess: onClose },
        )
      }
    >
      <TextInput
        name="title"
        label="Title"
        defaultValue={run.title}
        maxLength={100}
        error={errorAt(edit.error, "title")}
      />
      <TagsInput
        label="Tags"
        description="Press Enter after each."
        data={known}
        value={tags}
        onChange={setTags}
        openOnFocus={false}
        error={errorAt(edit.error, "tags")}
      />
      <Textarea
        name="notes"
        label="Notes"
        defaultValue={run.notes}
        rows={5}
        resize="vertical"
        error={errorAt(edit.error, "notes")}
        data-autofocus
      />
    </FormDialog>
  );
}

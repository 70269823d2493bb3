import { TagsInput, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";

import type { Run } from "@/api/types";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";
import { useSharedEdit } from "@/shared/lib/shared-edit";

import { useEditRun } from "../api/change-run";
import { useRunFilters } from "../api/get-runs";

type Described = Pick<Run, "title" | "tags" | "notes">;

export function EditDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const edit = useSharedEdit({
    opened: { title: run.title, tags: run.tags, notes: run.notes, version: run.version },
    labels: { title: "Title", tags: "Tags", notes: "Notes" },
    mutation: useEditRun(run.id),
    // A title that pqlab made may be longer than one that it accepts.
    body: (mine: Described, { title, version }) => ({
      ...mine,
      title: mine.title === title ? null : mine.title,
      version,
    }),
  });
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
        edit.save({ title: field("title"), tags, notes: field("notes") }, onClose, (merged) =>
          setTags(merged.tags),
        )
      }
    >
      <TextInput
        name="title"
        label="Title"
        defaultValue={edit.values.title}
        maxLength={100}
        error={errorAt(edit.error, "title")}
      />
      <TagsInput
        label="Tags"
        description="Press Enter after each tag."
        data={known}
        value={tags}
        onChange={setTags}
        openOnFocus={false}
        error={errorAt(edit.error, "tags")}
      />
      <Textarea
        name="notes"
        label="Notes"
        defaultValue={edit.values.notes}
        rows={5}
        resize="vertical"
        error={errorAt(edit.error, "notes")}
        data-autofocus
      />
    </FormDialog>
  );
}

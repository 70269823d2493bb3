import { Anchor, Badge, Button, Group, Stack, Text } from "@mantine/core";
import { Fragment, useState } from "react";
import { Link } from "react-router";

import { useMay } from "@/api/identity";
import { EditConflict } from "@/shared/components/edit-conflict";
import { Failure } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { plural, when } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { useSharedEdit } from "@/shared/lib/shared-edit";
import { useUrlState } from "@/shared/lib/url-state";

import { useSaveRules } from "../api/orchestrator";
import { METHODS } from "../methods";
import type { Orchestrator, RuleTable } from "../types";
import { NumberSelect, picked } from "./number-select";
import { RuleEditor } from "./rule-editor";
import { RuleMap } from "./rule-map";

export function RulesSection({ view, rules }: { view: Orchestrator; rules: RuleTable }) {
  const [params, update] = useUrlState();
  const [draft, setDraft] = useState<RuleTable | null>(null);
  const mayEdit = useMay("member");
  const restore = useSaveRules(view.agent);
  const cores = distinct(rules.bands.map((band) => band.free_cores));
  const freeCores = picked(cores, params.get("cores"), cores.at(-1));
  return (
    <Section
      title="Rules"
      description={
        <>
          The rules are interpolated between the points measured in{" "}
          {view.run_ids.map((id, index) => (
            <Fragment key={id}>
              {index > 0 && ", "}
              <Anchor component={Link} to={`/runs/${id}`} inherit>
                run {id}
              </Anchor>
            </Fragment>
          ))}
          . They choose the fastest method, even where its lead is within noise. The current method
          is kept until the load is {rules.hysteresis_percent} points past its threshold.
        </>
      }
      actions={
        <NumberSelect
          label="Free cores"
          choices={cores}
          value={freeCores}
          onChange={(value) => update({ cores: value })}
        />
      }
    >
      <Stack gap="sm">
        <div>
          <RuleMap table={draft ?? rules} freeCores={freeCores} contests={view.summary.contests} />
        </div>
        {draft && <RuleEditor table={draft} freeCores={freeCores} onChange={setDraft} />}
        {!draft && restore.error && (
          <Failure title="The rules were not changed" error={restore.error} />
        )}
        {draft ? (
          <DraftActions view={view} draft={draft} onChange={setDraft} />
        ) : (
          <Group gap="xs">
            <Button
              variant="default"
              disabled={!mayEdit}
              onClick={() => {
                restore.reset();
                setDraft(rules);
              }}
            >
              Edit the thresholds
            </Button>
            {view.overridden_at && (
              <>
                <Button
                  variant="default"
                  disabled={!mayEdit}
                  loading={restore.isPending}
                  onClick={() => restore.mutate({ rules: null, version: view.version })}
                >
                  Restore the measured rules
                </Button>
                <Badge color="orange">Overridden</Badge>
                <Text size="sm" c="dimmed">
                  since {when(view.overridden_at)}. New runs do not change these rules.
                </Text>
              </>
            )}
          </Group>
        )}
      </Stack>
    </Section>
  );
}

interface DraftProps {
  view: Orchestrator;
  draft: RuleTable;
  onChange: (draft: RuleTable | null) => void;
}

function DraftActions({ view, draft, onChange }: DraftProps) {
  const edit = useSharedEdit({
    opened: view,
    labels: { rules: "Rules" },
    mutation: useSaveRules(view.agent),
    body: (mine: Pick<Orchestrator, "rules">, { version }) => ({ ...mine, version }),
    text: rulesText,
  });
  const close = () => onChange(null);
  return (
    <>
      {edit.conflict && <EditConflict key={edit.version} differences={edit.conflict} />}
      {edit.error && <Failure title="The rules were not changed" error={edit.error} />}
      <Group gap="xs">
        <Button
          loading={edit.isPending}
          onClick={() => edit.save({ rules: draft }, close, ({ rules }) => onChange(rules))}
        >
          Save the override
        </Button>
        <Button variant="default" onClick={close}>
          Discard
        </Button>
      </Group>
    </>
  );
}

function rulesText(table: RuleTable | null): string {
  if (!table) return "";
  const bands = table.bands.map(({ free_cores, from_degree, steps }) => {
    const methods = steps.map(
      ({ method, from_load }) => METHODS[method].title + (from_load ? ` from ${from_load}%` : ""),
    );
    return `${plural(free_cores, "core")}, from degree ${from_degree}: ${methods.join(", ")}`;
  });
  return [`Hysteresis: ${table.hysteresis_percent} points`, ...bands].join("\n");
}

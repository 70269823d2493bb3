import { Anchor, Badge, Button, Group, Stack, Text } from "@mantine/core";
import { Fragment, useState } from "react";
import { Link } from "react-router";

import { useMay } from "@/api/identity";
import { Failure } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { when } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { useSaveRules } from "../api/orchestrator";
import type { Orchestrator, RuleTable } from "../types";
import { NumberSelect, picked } from "./number-select";
import { RuleEditor } from "./rule-editor";
import { RuleMap } from "./rule-map";

export function RulesSection({ view, rules }: { view: Orchestrator; rules: RuleTable }) {
  const [params, update] = useUrlState();
  const [draft, setDraft] = useState<RuleTable | null>(null);
  const mayEdit = useMay("member");
  const save = useSaveRules(view.agent);
  const cores = distinct(rules.bands.map((band) => band.free_cores));
  const freeCores = picked(cores, params.get("cores"), cores.at(-1));
  const close = () => {
    setDraft(null);
    save.reset();
  };
  return (
    <Section
      title="Rules"
      description={
        <>
          Estimated between the points measured in{" "}
          {view.run_ids.map((id, index) => (
            <Fragment key={id}>
              {index > 0 && ", "}
              <Anchor component={Link} to={`/runs/${id}`} inherit>
                run {id}
              </Anchor>
            </Fragment>
          ))}
          . They follow the lowest cost, even where the lead is within noise. A method in use stays
          until the load is {rules.hysteresis_percent} points past its threshold.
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
        {save.error && <Failure title="The rules were not changed" error={save.error} />}
        {draft ? (
          <Group gap="xs">
            <Button
              loading={save.isPending}
              onClick={() => save.mutate(draft, { onSuccess: close })}
            >
              Save the override
            </Button>
            <Button variant="default" onClick={close}>
              Discard
            </Button>
          </Group>
        ) : (
          <Group gap="xs">
            <Button variant="default" disabled={!mayEdit} onClick={() => setDraft(rules)}>
              Edit the thresholds
            </Button>
            {view.overridden_at && (
              <>
                <Button
                  variant="default"
                  disabled={!mayEdit}
                  loading={save.isPending}
                  onClick={() => save.mutate(null)}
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

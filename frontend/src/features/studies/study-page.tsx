import { Anchor, FileInput, Text } from "@mantine/core";
import { Link, useParams } from "react-router";

import { EmptyState } from "@/shared/components/empty-state";
import { Page } from "@/shared/components/page";
import { Failure, QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";

import { useCheckFile, useStudies } from "./api/studies";
import { StartForm } from "./components/start-form";

export default function StudyPage() {
  const { name } = useParams();
  const studies = useStudies();
  if (name === "own") return <OwnStudy />;
  const study = studies.data?.find((each) => each.name === name);
  return (
    <Page title={study?.title ?? "Study"} subtitle={study?.summary}>
      <QueryView query={studies} what="the study">
        {() =>
          study ? (
            <StartForm study={study} />
          ) : (
            <EmptyState title="There is no such study">
              <Anchor component={Link} to="/studies">
                See the studies
              </Anchor>
            </EmptyState>
          )
        }
      </QueryView>
    </Page>
  );
}

function OwnStudy() {
  const check = useCheckFile();
  const { data, error } = check;
  return (
    <Page title={data?.study.title ?? "Your own study"} subtitle={data?.study.summary}>
      <Card aria-label="File">
        <FileInput
          label="The study's file"
          placeholder="Choose a TOML file"
          accept=".toml,text/plain"
          maw={420}
          clearable
          onChange={(file) => (file ? check.mutate(file) : check.reset())}
        />
        <Text size="sm" c="dimmed" mt="xs">
          It lists runs, tables, figures and claims. You can download a built-in study's file from
          its page as a template. docs/studies.md describes the format.
        </Text>
      </Card>
      {error && <Failure title="The file was refused" error={error} />}
      {data && <StartForm study={data.study} definition={data.definition} />}
    </Page>
  );
}

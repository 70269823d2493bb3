import { Button, Menu, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Run } from "@/api/types";
import { comparePath, isActive } from "@/shared/lib/runs";

export function BundleMenu({ run }: { run: Run }) {
  const hasResults = run.jobs.some((job) => job.status !== "failed" && job.rows.ok > 0);
  if (isActive(run) || !hasResults) return null;
  const address = `/api/export/runs/${run.id}/bundle`;
  const namesASite =
    run.spec.workload === "scan" || (run.spec.workload === "tls" && Boolean(run.spec.target));
  return (
    <Menu position="bottom-end" width={340}>
      <Menu.Target>
        <Button variant="default">Download</Button>
      </Menu.Target>
      <Menu.Dropdown>
        {comparePath(run) && (
          <Menu.Item fw={600} component={Link} to={`/compare/publish?run=${run.id}`}>
            Table and figures for a paper
            <Text size="xs" fw={400}>
              LaTeX, and PDF, SVG or PNG made for print. You can add other runs to them.
            </Text>
          </Menu.Item>
        )}
        <Menu.Item fw={600} component="a" download href={address}>
          Bundle
          <Text size="xs" fw={400}>
            A ZIP of the tables, raw samples, methods and library hashes. <code>pqlab bundle</code>{" "}
            rebuilds or repeats it.
          </Text>
        </Menu.Item>
        {!namesASite && (
          <Menu.Item fw={600} component="a" download href={`${address}?host_names=false`}>
            Bundle without host names
            <Text size="xs" fw={400}>
              For blind review: the same figures, without your title, names, paths or error texts.
            </Text>
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

import { Badge, Button, Text } from "@mantine/core";
import { useState } from "react";

import { useMay } from "@/api/identity";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Section } from "@/shared/components/section";
import { capitalised, exact, plural } from "@/shared/lib/format";

import { useRemoveAsset } from "../api/changes";
import { ConfirmButton } from "../components/confirm-button";
import classes from "../readiness.module.css";
import type { Asset, SystemDetail } from "../types";
import { day, ROLES, STATUSES } from "../wording";

const AT_FIRST = 12;
const COMPLIANCE = { passes: "Passes", fails: "Fails", unknown: "Unknown" };

export function AssetsSection({
  system: { id, assets, asset_count, policy },
}: {
  system: SystemDetail;
}) {
  const [remove, mayChange] = [useRemoveAsset(id), useMay("member")];
  const [all, setAll] = useState(false);
  const columns: Column<Asset>[] = [
    {
      key: "name",
      label: "Asset",
      render: (asset) => (
        <div className={classes.wrap}>
          {titleOf(asset)}
          <Detail>{originOf(asset)}</Detail>
        </div>
      ),
    },
    {
      key: "algorithms",
      label: "Algorithms",
      render: ({ algorithms }) => (
        <div className={classes.wrap}>{algorithms.join(", ") || "None named"}</div>
      ),
    },
    {
      key: "status",
      label: "Quantum status",
      render: ({ quantum_status: status }) => (
        <Badge color={STATUSES[status].colour}>{STATUSES[status].title}</Badge>
      ),
    },
    {
      key: "policy",
      label: policy.title,
      render: ({ compliance, findings }) => (
        <div className={classes.wrap}>
          {COMPLIANCE[compliance]}
          <Detail>
            {findings.find((each) => each.compliance === compliance)?.reason ??
              "Not all that it uses is known."}
          </Detail>
        </div>
      ),
    },
    {
      key: "remove",
      label: "",
      numeric: true,
      render: (asset) =>
        mayChange && (
          <ConfirmButton
            variant="subtle"
            color="gray"
            size="compact-xs"
            aria-label={`Remove ${titleOf(asset)}`}
            question={`Remove the asset ${titleOf(asset)}?`}
            change={remove}
            onConfirm={() => remove.mutate(asset.key ?? "")}
          >
            Remove
          </ConfirmButton>
        ),
    },
  ];
  const cut =
    asset_count > assets.length ? ` The JSON export has those beyond ${exact(assets.length)}.` : "";
  const toggle = assets.length > AT_FIRST && (
    <Button variant="default" size="xs" onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show ${assets.length}`}
    </Button>
  );
  return (
    <Section
      title="Assets"
      description={`${plural(asset_count, "asset")}, the worst first.${cut}`}
      actions={toggle}
    >
      {assets.length === 0 ? (
        <Text c="dimmed" size="sm">
          Import a CBOM, a certificate or a scan, or name its algorithms under Edit.
        </Text>
      ) : (
        <DataTable
          label="Assets"
          columns={columns}
          items={all ? assets : assets.slice(0, AT_FIRST)}
          keyOf={({ key }) => key ?? ""}
        />
      )}
    </Section>
  );
}

function titleOf({ name, system, kind, role }: Asset): string {
  const isNameless = name === system && kind === "algorithm";
  return isNameless && role && role !== "other" ? ROLES[role] : name;
}

function originOf({ kind, source, location, certificate }: Asset): string {
  const expiry = certificate?.not_after && `valid until ${day(certificate.not_after)}`;
  return [capitalised(kind), expiry, source && `from ${source}`, location]
    .filter(Boolean)
    .join(", ");
}

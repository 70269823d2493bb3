import { Anchor, Text } from "@mantine/core";
import { Link } from "react-router";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Hint, Missing } from "@/shared/components/hint";
import { plural } from "@/shared/lib/format";

import { useOptions } from "../api/queries";
import { PriceFigure, StateBadge } from "../components/marks";
import classes from "../readiness.module.css";
import { useTerms } from "../terms";
import type { Listed, Portfolio } from "../types";
import { day, entries, PHASES, ROLES, years } from "../wording";

export function SystemLink({ of: { id, name } }: { of: Listed }) {
  return (
    <Anchor component={Link} to={useTerms().withTerms(`/readiness/systems/${id}`)} inherit fw={600}>
      {name}
    </Anchor>
  );
}

export function SystemsTable({ portfolio, offset }: { portfolio: Portfolio; offset: number }) {
  const { systems, rules } = portfolio;
  const uses = useOptions().data?.uses;
  const columns: Column<Listed>[] = [
    {
      key: "name",
      label: "System",
      render: (system) => (
        <div className={classes.wrap}>
          {offset + systems.indexOf(system) + 1}. <SystemLink of={system} />
          <Detail>
            {[system.use && uses?.[system.use], system.owner].filter(Boolean).join(" · ")}
          </Detail>
        </div>
      ),
    },
    ...entries(ROLES).map(([role, label]): Column<Listed> => ({
      key: role,
      label,
      render: (system) => {
        const next = system.recommendations.find((each) => each.role === role);
        return (
          <>
            <StateBadge state={system[role].state} />
            {next?.algorithm && <Detail>→ {next.algorithm}</Detail>}
            {next?.qualifier && (
              <Detail>
                {next.limitation ? (
                  <Hint label={next.limitation}>{next.qualifier}</Hint>
                ) : (
                  next.qualifier
                )}
              </Detail>
            )}
          </>
        );
      },
    })),
    {
      key: "exposure",
      label: "Exposure",
      hint: "How long recorded traffic could be read while it should still be secret, by Mosca's inequality.",
      numeric: true,
      render: ({ mosca: { exposure_years, least_exposure_years, explanation } }) => {
        if (exposure_years !== null) return exposure_years ? years(exposure_years) : "None";
        return least_exposure_years ? (
          `≥ ${years(least_exposure_years)}`
        ) : (
          <Missing reason={explanation} />
        );
      },
    },
    { key: "start", label: "Start by", render: (system) => <Start plan={system.roadmap} /> },
    {
      key: "p95",
      label: "Added p95",
      hint: "The latency added to a handshake at the 95th percentile, on this system's machines and link. Missing figures can be measured from the system's page.",
      numeric: true,
      render: ({ cost }) =>
        cost && (
          <>
            <PriceFigure price={cost.p95_ns} />
            {cost.stand_in && (
              <Detail>
                <Hint label={cost.stand_in}>on a stand-in</Hint>
              </Detail>
            )}
            {cost.caution && (
              <Detail>
                <Hint label={cost.caution}>plus a round trip on TCP</Hint>
              </Detail>
            )}
          </>
        ),
    },
    {
      key: "bytes",
      label: "Added bytes",
      numeric: true,
      render: ({ cost }) => cost && <PriceFigure price={cost.wire_bytes} />,
    },
    { key: "risk", label: "Risk", hint: rules.risk, numeric: true, render: ({ risk }) => risk },
  ];
  return <DataTable label="Systems" columns={columns} items={systems} keyOf={({ id }) => id} />;
}

function Start({ plan }: { plan: Listed["roadmap"] }) {
  const { phase, overdue, latest_start, no_start_reason, blockers } = plan;
  if (phase === null) return null;
  const later = latest_start ? day(latest_start) : <Missing reason={no_start_reason ?? ""} />;
  return (
    <>
      {overdue ? (
        <Text span inherit fw={650} c="var(--bad)">
          Now
        </Text>
      ) : (
        later
      )}
      <Detail>
        {PHASES[phase].title}
        {blockers.length > 0 && (
          <>
            {" · "}
            <Hint label={blockers.join(" ")}>{plural(blockers.length, "blocker")}</Hint>
          </>
        )}
      </Detail>
    </>
  );
}

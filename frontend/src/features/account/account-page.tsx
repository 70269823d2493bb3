import { Button } from "@mantine/core";
import { Link } from "react-router";

import { useIdentityQuery } from "@/api/identity";
import { EmptyState } from "@/shared/components/empty-state";
import { Page } from "@/shared/components/page";
import { ROLE_POWERS } from "@/shared/lib/roles";

import { PasswordSection } from "./components/password-section";
import { TokensSection } from "./components/tokens-section";

export default function AccountPage() {
  const { name, role } = useIdentityQuery().data ?? {};
  if (!name || !role)
    return (
      <Page title="Account">
        <EmptyState
          title="This server has no accounts"
          description="Only you can use it, with the link that it prints or the file owner-token in its data folder."
        >
          <Button component={Link} to="/admin/people">
            Turn accounts on
          </Button>
        </EmptyState>
      </Page>
    );
  return (
    <Page
      title="Account"
      subtitle={`Signed in as ${name}, with the role ${role}: ${ROLE_POWERS[role]}.`}
    >
      <TokensSection />
      <PasswordSection name={name} />
    </Page>
  );
}

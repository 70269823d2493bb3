import {
  ActionIcon,
  Container,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { Suspense, useEffect } from "react";
import { Link, NavLink, Outlet, useLocation } from "react-router";

import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Loading } from "@/shared/components/query-view";

import classes from "./layout.module.css";

export function Layout({ navigation }: { navigation: { to: string; label: string }[] }) {
  const { pathname } = useLocation();
  return (
    <>
      <a href="#content" className={classes.skip}>
        Skip to the content
      </a>
      <header className={classes.header}>
        <Container size="xl" className={classes.bar}>
          <Link to="/" className={classes.brand} aria-label="pqlab">
            <img src="/favicon.svg" alt="" width={26} height={26} />
            <span>pqlab</span>
          </Link>
          <nav aria-label="Main" className={classes.navigation}>
            {navigation.map(({ to, label }) => (
              <NavLink key={to} to={to} end>
                {label}
              </NavLink>
            ))}
          </nav>
          <SchemeToggle />
        </Container>
      </header>
      <Container component="main" id="content" size="xl" pt="xl" pb={64}>
        <ErrorBoundary key={pathname}>
          <StartAtTop />
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </ErrorBoundary>
      </Container>
    </>
  );
}

function StartAtTop() {
  useEffect(() => {
    window.scrollTo(0, 0);
  }, []);
  return null;
}

function SchemeToggle() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="default"
      size="lg"
      aria-label={`Switch to the ${other} scheme`}
      onClick={() => setColorScheme(other)}
    >
      <svg viewBox="0 0 16 16" width={16} height={16} aria-hidden>
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" strokeWidth="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </ActionIcon>
  );
}

import { Menu, Text, UnstyledButton } from "@mantine/core";
import { Link, useLocation } from "react-router";

import { allows, useIdentityQuery } from "@/api/identity";

import classes from "./layout.module.css";
import { MENU, pageAt, type MenuPage } from "./menu";

export function Navigation() {
  const { pathname } = useLocation();
  const identity = useIdentityQuery().data;
  if (!allows(identity)) return null;
  const current = pageAt(pathname);
  return (
    <nav aria-label="Main" className={classes.navigation}>
      <Link to="/" className={classes.home} aria-current={pathname === "/" ? "page" : undefined}>
        Home
      </Link>
      {Object.entries(MENU).map(([job, pages]) => (
        <Job
          key={job}
          name={job}
          pages={pages.filter(({ needs }) => allows(identity, needs))}
          current={current}
        />
      ))}
    </nav>
  );
}

function Job({ name, pages, current }: { name: string; pages: MenuPage[]; current?: MenuPage }) {
  return (
    <Menu position="bottom-start" offset={4} width={300}>
      <Menu.Target>
        <UnstyledButton aria-current={pages.some((page) => page === current) || undefined}>
          {name}
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {pages.map((page) => (
          <Menu.Item
            key={page.to}
            component={Link}
            to={page.to}
            className={classes.page}
            aria-current={page === current ? "page" : undefined}
          >
            <Text span inherit display="block" fw={600}>
              {page.label}
            </Text>
            <Text span display="block" size="xs" className={classes.purpose}>
              {page.purpose}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

import { UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";

import { Exportable } from "@/shared/export/exportable";
import { ROW_ITEMS } from "@/shared/export/row-items";
import { sortedBy, type SortValue } from "@/shared/lib/sort";
import { useUrlState } from "@/shared/lib/url-state";

import classes from "./data-table.module.css";
import { Hint, Tip } from "./hint";
import { Scroller } from "./scroller";

export interface Column<T> {
  key: string;
  label: string;
  hint?: string;
  numeric?: boolean;
  sortBy?: (item: T) => SortValue;
  render: (item: T) => ReactNode;
  /** Content that replaces this cell and all those after it. */
  takeOver?: (item: T) => ReactNode;
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  items: T[];
  keyOf: (item: T) => string | number;
  /** The URL parameter that holds the sort, as `key` or `-key`. */
  sortParam?: string;
  defaultSort?: string;
  toneOf?: (item: T) => "baseline" | "failed" | "provisional" | undefined;
}

export function DataTable<T>({
  label,
  columns,
  items,
  keyOf,
  sortParam = "sort",
  defaultSort = "",
  toneOf,
}: Props<T>) {
  const [params, update] = useUrlState();
  const sort = params.get(sortParam) ?? defaultSort;
  const descending = sort.startsWith("-");
  const sorted = columns.find((column) => column.key === sort.replace(/^-/, ""));
  const shown = sorted?.sortBy ? sortedBy(items, sorted.sortBy, descending) : items;

  return (
    <Exportable title={label}>
      <Scroller label={label} className={classes.scroller}>
        <table className={classes.table} aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading
                  key={column.key}
                  column={column}
                  order={column !== sorted ? undefined : descending ? "descending" : "ascending"}
                  onSort={() =>
                    update({ [sortParam]: sort === column.key ? `-${column.key}` : column.key })
                  }
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((item) => (
              <tr
                key={keyOf(item)}
                ref={(row) => void (row && ROW_ITEMS.set(row, item))}
                data-tone={toneOf?.(item)}
              >
                {cells(columns, item)}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Exportable>
  );
}

function cells<T>(columns: Column<T>[], item: T): ReactNode[] {
  const drawn = [];
  for (const [index, column] of columns.entries()) {
    const rest = column.takeOver?.(item);
    if (rest)
      return [
        ...drawn,
        <td key={column.key} colSpan={columns.length - index} className={classes.prose}>
          {rest}
        </td>,
      ];
    drawn.push(
      <td key={column.key} data-numeric={column.numeric}>
        {column.render(item)}
      </td>,
    );
  }
  return drawn;
}

interface HeadingProps<T> {
  column: Column<T>;
  order: "ascending" | "descending" | undefined;
  onSort: () => void;
}

function Heading<T>({ column: { label, hint, numeric, sortBy }, order, onSort }: HeadingProps<T>) {
  const button = (
    <UnstyledButton className={classes.sort} data-hinted={hint && true} onClick={onSort}>
      {label}
    </UnstyledButton>
  );
  const sortable = hint ? <Tip label={hint}>{button}</Tip> : button;
  const fixed = hint ? <Hint label={hint}>{label}</Hint> : label;
  return (
    <th scope="col" aria-sort={order} data-numeric={numeric}>
      {sortBy ? sortable : fixed}
    </th>
  );
}

/** The small second line of a cell. */
export function Detail({ children }: { children: ReactNode }) {
  return <div className={classes.detail}>{children}</div>;
}

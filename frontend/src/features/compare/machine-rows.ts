import type { Comparison, Entry, Schemas } from "@/api/types";

export type MachineCell = Schemas["MachineFigure"] & { entry: Entry };

export interface MachineRow {
  algorithm: string;
  implementation: string;
  family: string;
  isBaseline: boolean;
  /** One for each machine, in their order. */
  cells: (MachineCell | null)[];
}

/** Joins each figure to its entry, which has its warnings and its measurements. */
export function machineRows({ by_machine, entries, baseline }: Comparison): MachineRow[] {
  if (!by_machine) return [];
  return by_machine.rows.map(({ algorithm, implementation, figures }) => {
    const own = entries.filter(
      (each) => each.algorithm === algorithm && each.implementation === implementation,
    );
    const cells = figures.map((figure, index) => {
      const entry = own.find(({ machine }) => machine === by_machine.machines[index]);
      return figure && entry ? { ...figure, entry } : null;
    });
    const isBaseline = own.some(({ key }) => key === baseline);
    return { algorithm, implementation, family: own[0]?.family ?? "", isBaseline, cells };
  });
}

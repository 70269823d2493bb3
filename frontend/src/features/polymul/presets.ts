export const REPETITIONS = 10;
export const PAPER = { degrees: [512, 821], loads: [0, 25, 50, 75, 100] };
export const CROSSOVERS = { degrees: [256, 512, 821, 2048, 4096, 8192, 16384], loads: [0] };
export const FITTING = { degrees: CROSSOVERS.degrees, loads: PAPER.loads };
/** Between the points of `FITTING`, to try `auto` where it has not learnt. */
export const HELD_OUT = { degrees: [677, 1229, 3000, 12000], loads: [10, 40, 90] };

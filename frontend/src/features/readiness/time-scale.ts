/** Places dates along a bar that starts with this year and covers every date given. */
export function timeScale(today: string, dates: string[]) {
  const first = yearOf(today);
  const last = Math.max(first, ...dates.map(yearOf)) + 2;
  const [start, end] = [Date.UTC(first, 0), Date.UTC(last, 0)];
  const step = Math.ceil((last - first) / 12);
  return {
    ticks: Array.from({ length: Math.ceil((last - first) / step) }, (_, at) => first + at * step),
    percent: (date: string) => (100 * Math.max(0, Date.parse(date) - start)) / (end - start),
  };
}

export function newYear(year: number): string {
  return `${year}-01-01`;
}

function yearOf(date: string): number {
  return Number(date.slice(0, 4));
}

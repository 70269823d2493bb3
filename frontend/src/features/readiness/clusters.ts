type Pair = readonly [x: number, y: number];

export interface Cluster<T> {
  x: number;
  y: number;
  members: T[];
}

/** Each item joins the first earlier one within `reach`, and the cluster stays where that is. */
export function clustered<T>(items: T[], place: (item: T) => Pair, reach: number): Cluster<T>[] {
  const clusters: Cluster<T>[] = [];
  for (const item of items) {
    const [x, y] = place(item);
    const near = clusters.find((each) => Math.hypot(each.x - x, each.y - y) < reach);
    if (near) near.members.push(item);
    else clusters.push({ x, y, members: [item] });
  }
  return clusters;
}

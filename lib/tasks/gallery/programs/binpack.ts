/** How much an item wants a bin that has `room` left. An empty bin has `room === capacity`. The highest wins. */
export function priority(item: number, room: number, capacity: number): number {
  const gap = room - item;
  // EVOLVE-BLOCK-START
  return -gap;
  // EVOLVE-BLOCK-END
}

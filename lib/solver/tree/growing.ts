/** A typed array that grows. A plain array of millions of numbers takes several times the memory. */
export class Growing<Items extends Int32Array | Float64Array> {
  length = 0;
  private room: Items;

  constructor(private readonly Type: new (length: number) => Items) {
    this.room = new Type(1024);
  }

  push(value: number): void {
    if (this.length === this.room.length) {
      const larger = new this.Type(2 * this.length);
      larger.set(this.room);
      this.room = larger;
    }
    this.room[this.length++] = value;
  }

  /** The numbers so far, in the memory that holds them. */
  view(): Items {
    return this.room.subarray(0, this.length) as Items;
  }
}

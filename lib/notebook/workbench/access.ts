import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

/** How long a ticket that nobody uses stays good, in seconds. */
export const TICKET_SECONDS = 120;

interface Ticket {
  readonly secret: string;
  readonly expires: number;
}

/**
 * Who may use a workbench. The token never leaves in an output or an address: those carry a ticket, which a page
 * exchanges for the token, once and soon.
 */
export class Access {
  readonly #token = newSecret();
  readonly #tickets = new Set<Ticket>();

  constructor(private readonly ticketSeconds = TICKET_SECONDS) {}

  /** A new ticket. */
  invite(): string {
    const ticket = { secret: newSecret(), expires: Date.now() + 1000 * this.ticketSeconds };
    this.#tickets.add(ticket);
    setTimeout(() => this.#tickets.delete(ticket), 1000 * this.ticketSeconds).unref();
    return ticket.secret;
  }

  /** The token, if the ticket is good. */
  redeem(secret: string): string | undefined {
    const ticket = [...this.#tickets].find((each) => isSame(each.secret, secret));
    if (!ticket) return undefined;
    this.#tickets.delete(ticket);
    // Timers stand still while a laptop sleeps.
    return Date.now() < ticket.expires ? this.#token : undefined;
  }

  admits(token: string): boolean {
    return isSame(this.#token, token);
  }
}

function newSecret(): string {
  return randomBytes(24).toString("hex");
}

/** Takes the same time wherever the texts differ. Hashing gives them one length. */
function isSame(a: string, b: string): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(a), hash(b));
}

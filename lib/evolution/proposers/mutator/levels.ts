import type { ProposalRequest } from "../proposer.js";
import { tuneConstant } from "./constants.js";
import { blendConstants, graft, takeCounterpart, takeRoutine } from "./crossover.js";
import type { Draft, Move } from "./draft.js";
import { choose, type Choices } from "./grow.js";
import type { Level, Outline } from "./outline.js";
import { swapArguments, swapOperation, swapVariable } from "./operators.js";
import { dropAssignment, dropUnused, fold, hoist, prune } from "./shrink.js";
import { addAssignment, addLocal, addMemory } from "./statements.js";
import { addStep, branch, extend, recondition, regrow } from "./structure.js";

/** Each level's share of proposals before anything is known of its success. */
const PRIOR: Record<Level, number> = { constants: 2, operators: 1, structure: 7, crossover: 2 };

/** The stall, in candidates, at which strength is one half. */
const HALF_STRENGTH = 100;

/** The stall, in candidates, after which a flat search is taken to be on a plateau. */
const PLATEAU = 33;

export const isOnPlateau = ({ stall, isFlat }: ProposalRequest): boolean => isFlat && stall >= PLATEAU;

/** From 0 just after an improvement towards 1 in a long stall. */
export function strengthOf({ stall }: ProposalRequest): number {
  return stall / (stall + HALF_STRENGTH);
}

/** A level, by its prior share times its recent rate of success. The added counts keep every level in play. */
export function chooseLevel(levels: readonly Level[], { random, operators }: ProposalRequest): Level {
  return random.weighted(levels, (level) => {
    const { tries, gains } = operators[level] ?? { tries: 0, gains: 0 };
    return PRIOR[level] * (0.05 + (gains + 1) / (tries + 8));
  });
}

function movesOf(level: Level, { sites }: Outline, onPlateau: boolean): Choices<Move> {
  if (level === "constants") return [[1, tuneConstant]];
  if (level === "operators")
    return [
      [3, swapOperation],
      [1, swapArguments],
      [3, swapVariable],
    ];
  if (level === "crossover")
    return [
      [3, takeRoutine],
      [2, takeCounterpart],
      [2, graft],
      [2, blendConstants],
    ];
  // The longer the expressions, the more of the changes shorten them.
  const bulk = sites.length / Math.max(1, sites.filter(({ parent }) => !parent).length) / 12;
  return [
    [16, extend],
    [0.7, branch],
    [1.5, regrow],
    [0.5, recondition],
    [0.5, addLocal],
    [0.5, addAssignment],
    [1, addMemory],
    [4 * bulk, hoist],
    [bulk, prune],
    [1, fold],
    [1, dropAssignment],
    [onPlateau ? 24 : 0, addStep],
  ];
}

/** Makes one move of a level, and more as strength rises. Returns their notes; none if the first did not apply. */
export function applyLevel(level: Level, draft: Draft, onPlateau: boolean): string[] {
  const { random, outline, strength } = draft;
  const tidied = level === "structure" && random.chance(0.1) && dropUnused(draft);
  if (tidied) return [tidied];
  const moves = draft.language.moves?.[level] ?? movesOf(level, outline, onPlateau);
  const notes: string[] = [];
  do {
    const note = choose(random, moves)(draft);
    if (note) notes.push(note);
  } while (notes.length > 0 && notes.length < 4 && random.chance(0.08 + 0.35 * strength));
  return notes;
}

/** The chance of at least `wins` heads in `wins + losses` tosses, summed in logarithms so that no term underflows early. */
export function signTest(wins: number, losses: number): number {
  const tosses = wins + losses;
  let [logTerm, sum] = [-tosses * Math.LN2, 0];
  for (let tails = 0; tails <= losses; tails++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log((tosses - tails) / (tails + 1));
  }
  return Math.min(1, sum);
}

// Deductions in words. They are those of puzzles/sentences.py, and a test holds the two together.

const NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

const say = {
  lastSquares(unit, squares) {
    const its = squares.length < stars ? "its last" : "its";
    const where = `left in ${say.units([unit])}, so ${its}`;
    if (squares.length === 1) return `There is only one square ${where} ${noun} goes on ${say.squares(squares)}.`;
    return `There are only ${say.number(squares.length)} squares ${where} stars go on ${say.squares(squares)}.`;
  },

  confined(units, within, need) {
    const so = `so the rest of ${say.those(within)} is ruled out.`;
    if (stars === 1) return `All the open squares of ${say.units(units)} lie in ${say.units(within)}, ${so}`;
    const lie = `all ${say.its(units)} open squares lie in ${say.units(within)}`;
    return `${say.needing(units, need)}, and ${lie}, which ${say.need(within)} just as many, ${so}`;
  },

  blocks(step, units, need) {
    return `${say.needing(units, need)}. ${say.spot(step, need, `${say.its(units)} other open squares`)}`;
  },

  /** Say where one of `count` stars is, and what follows from that. */
  spot({ spot, squares, filled }, count, otherSquares) {
    const subject = count > 1 ? "One" : "It";
    const verb = spot.length > 1 ? "is" : "goes";
    let words = `${subject} ${verb} on ${say.squares(spot, "or")}`;
    if (count > 1) {
      const hold = count > 2 ? "blocks, which hold only one each" : "block, which holds only one";
      words += `, as ${otherSquares} fit in ${say.number(count - 1)} 2 x 2 ${hold}`;
    }
    if (spot.length > 1) {
      const either = spot.length > 2 ? "Any of those" : "Either";
      const fill = filled.length ? `fill ${say.list(filled.map((unit) => say.units([unit])))}, and ` : "";
      words += `. ${either} would ${fill}rule out ${say.squares(squares)}`;
    }
    return `${words}.`;
  },

  /** Begin a sentence that one of the next three ends. `shares` maps a region to its stars. */
  band(rule, lines, shares) {
    const counts = [...new Set(shares.values())].sort((a, b) => b - a);
    const parts = counts.map((count) => {
      const regions = [...shares.keys()].filter((region) => shares.get(region) === count);
      const each = regions.length > 1 ? " each" : "";
      return `${say.number(count)}${each} from ${say.units(regions)}`;
    });
    const taken = parts.join(", plus ");
    const needing = say.needing(lines, sum([...shares.values()]));
    if (rule === "band-tight") return `${needing}, and can take at most ${taken}. That is only just enough, so `;
    const them = lines.length > 1 ? "them" : "it";
    return `${needing}, and must take ${taken}, for lack of room elsewhere. That fills ${them}, so `;
  },

  otherRegions(lines) {
    return `the other regions' squares in ${say.those(lines)} are ruled out.`;
  },

  noStarOutside(regions, lines) {
    return `no star of ${say.units(regions)} is left for the squares outside ${say.those(lines)}.`;
  },

  partOfRegion(step, region, lines, isInside, count) {
    const part = `${say.units([region])} ${isInside ? "in" : "outside"} ${say.those(lines)}`;
    return `the open squares of ${part} hold exactly ${say.stars(count)}. ${say.spot(step, count, "the others")}`;
  },

  wouldEmpty(squares, unit) {
    return `A ${noun} on ${say.squares(squares, "or")} would leave ${say.noRoom(unit)}.`;
  },

  chain(start, links, withoutRoom) {
    const why = stars > 1 ? `to fit ${say.number(stars)} in` : "the last square in";
    const forced = links.map(({ queen, unit }) => `one on ${nameOf(queen)} (${why} ${say.units([unit])})`);
    return `A ${noun} on ${nameOf(start)} would force ${forced.join(", then ")}, and that would leave ${say.noRoom(withoutRoom)}.`;
  },

  /** The player's other marks may allow a short argument that the page does not know. */
  search(square, unit, mark) {
    const piece = `a ${noun} on ${nameOf(square)}`;
    const where = say.units([unit]);
    const trial = mark === QUEEN ? `${where} needs ${piece}: without it` : `if you try ${piece} in ${where}`;
    return `There is no short argument at hand, but ${trial}, every way of going on comes to a dead end.`;
  },

  /** Return words such as "Rows 3 and 4 need three more stars". */
  needing(units, need) {
    const hasSome = need < stars * units.length;
    return `${capital(say.units(units))} ${say.need(units)} ${say.stars(need, hasSome)}`;
  },

  noRoom(unit) {
    if (stars > 1) return `no room for ${say.stars(stars)} in ${say.units([unit])}`;
    return `no square for ${say.units([unit])}`;
  },

  /** Name units of one kind, as in "row 3" or "regions A and C". */
  units(units) {
    const names = units.map((unit) => unit.name).sort();
    names.sort((a, b) => a.length - b.length); // so that 9 comes before 10
    return `${units[0].kind}${units.length > 1 ? "s" : ""} ${say.list(names)}`;
  },

  stars(count, isMore = false) {
    const word = count === 1 ? "star" : "stars";
    return isMore ? `${say.number(count)} more ${word}` : `${say.number(count)} ${word}`;
  },

  list(words, conjunction = "and") {
    if (words.length === 1) return words[0];
    return `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
  },

  squares: (squares, conjunction) => say.list(squares.map(nameOf), conjunction),
  number: (count) => NUMBERS[count] ?? String(count),
  those: (units) => (units.length > 1 ? `those ${units[0].kind}s` : `that ${units[0].kind}`),
  its: (units) => (units.length > 1 ? "their" : "its"),
  need: (units) => (units.length > 1 ? "need" : "needs"),
};

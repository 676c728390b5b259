// The map of the work: a square for each stretch of units, in the order in which they are handed out.

import { find, make } from "./dom.js";

const map = find("map", HTMLElement);
/** Keeps the squares of a small run small. */
const LEAST_COLUMNS = 16;

/** @param {string} letters `d` for done, `l` for leased and `w` for waiting, which are also the squares' classes. */
export function showMap(letters) {
  const cells = [...letters];
  const columns = Math.max(Math.ceil(Math.sqrt(cells.length)), LEAST_COLUMNS);
  if (map.children.length !== cells.length) {
    map.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
    map.replaceChildren(...cells.map(() => make("i")));
  }
  cells.forEach((letter, index) => {
    const classes = (Math.floor(index / columns) + index % columns) % 2 ? `${letter} odd` : letter;
    if (map.children[index].className !== classes) map.children[index].className = classes;
  });
  const [done, leased, waiting] = [..."dlw"].map((letter) => cells.filter((cell) => cell === letter).length);
  map.setAttribute("aria-label", `${done} stretches done, ${leased} leased, ${waiting} waiting`);
}

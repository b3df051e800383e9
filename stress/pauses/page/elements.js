// Whatever comes from the report enters the page as a text node or is painted on a canvas. Nothing parses it as HTML.

/** @typedef {Node|string} Content */

/** @type {(tag: string, className: string, ...children: Content[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @type {(id: string) => HTMLElement} */
const part = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(colour: string) => HTMLElement} */
function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = colour;
  return made;
}

/** @type {(id: string, entries: {name: string, colour: string}[]) => void} */
function fillLegend(id, entries) {
  part(id).append(...entries.map(({name, colour}) => element('li', '', swatch(colour), name)));
}

/** @type {(section: string, title: string, ...children: Content[]) => void} */
function addCard(section, title, ...children) {
  part(section).append(element('div', 'card scrolls', element('h3', '', title), ...children));
}

/**
 * The first `figures` columns hold numbers, and the others words.
 * @type {(headings: string[], figures: number, rows: Content[][]) => HTMLElement}
 */
function table(headings, figures, rows) {
  /** @type {(tag: string, cells: Content[]) => HTMLElement} */
  const row = (tag, cells) =>
      element('tr', '', ...cells.map((cell, i) => element(tag, i < figures ? '' : 'words', cell)));
  return element('table', '', row('th', headings), ...rows.map(cells => row('td', cells)));
}

/** @type {(ns: number) => string} */
function millis(ns) {
  const ms = ns / 1e6;
  return ms.toFixed(ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0);
}

/** @type {(ns: number) => string} */
const seconds = ns => `${(ns / 1e9).toFixed(2)} s`;

const MEBIBYTE = 2 ** 20;

// Text enters the page only as text nodes, so a worker's name is never markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new TypeError(`#${id} is no ${kind.name}`);
  return element;
}

/**
 * Leaves equal text alone, which keeps the reader's selection.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = find(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Shows a notice, or hides it when there is nothing to say.
 * @param {string} id
 * @param {string} text
 */
export function notify(id, text) {
  write(id, text);
  find(id, HTMLElement).hidden = !text;
}

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

// What the other modules share. Text from the warehouse enters a page only as text nodes.

/** Makes an element with some properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

/** An answer of the console that is not a success. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Calls the console. A purpose of 'refresh' does not keep the login alive. If the login has ended, it leads to a new one. */
export async function call(path, options = {}, purpose = 'user') {
  const response = await fetch(path, { ...options, headers: { 'Mppd-Fetch': purpose } });
  if (response.status === 401) location.assign('/login?next=' + encodeURIComponent(location.pathname + location.search));
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/** Fetches a page, or part of one, and returns an element of it. */
export async function fetchElement(path, selector, purpose) {
  const response = await call(path, {}, purpose);
  return new DOMParser().parseFromString(await response.text(), 'text/html').querySelector(selector);
}

export const explain = (error) => (error instanceof Refusal ? error.message : 'The server does not answer.');

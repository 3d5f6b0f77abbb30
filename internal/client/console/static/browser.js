// The schema browser of the query page. The server renders its lists.
import { element, explain, fetchElement } from './dom.js';

const browser = document.querySelector('.browser');
const search = document.getElementById('find');
let latest = 0;

const fetchOrExplain = (path, selector) => fetchElement(path, selector).catch((error) => element('p', {}, explain(error)));

async function reload() {
  const ticket = ++latest;
  const fresh = await fetchOrExplain(`/query/objects?q=${encodeURIComponent(search.value)}`, '#objects');
  if (ticket !== latest) return;
  const opened = new Set([...browser.querySelectorAll('details[open]')].map((table) => table.dataset.id));
  browser.lastElementChild.replaceWith(fresh);
  for (const table of fresh.querySelectorAll('details')) table.open = opened.has(table.dataset.id);
}

async function showColumns({ target: table }) {
  if (!table.open || table.dataset.loaded) return;
  table.dataset.loaded = 'yes';
  table.append(await fetchOrExplain(`/query/objects/${table.dataset.id}`, '.columns'));
}

/** Starts the browser, with what its buttons do to a quoted name. It returns a function that reads the schema again. */
export function browse({ insert, preview }) {
  const typingPause = 150;
  let timer;
  search.addEventListener('input', () => {
    clearTimeout(timer);
    timer = setTimeout(reload, typingPause);
  });
  browser.addEventListener('toggle', showColumns, true);
  browser.addEventListener('click', ({ target }) => {
    const name = target.closest('[data-name]')?.dataset.name;
    if (target.matches('.insert')) insert(name);
    if (target.matches('.preview')) preview(name);
  });
  return reload;
}

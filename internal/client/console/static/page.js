// What every page has: copy buttons, and the refresh of #live for as long as it has data-refresh.
import { explain, fetchElement } from './dom.js';

const interval = 3000;
const live = document.getElementById('live');
const pause = document.getElementById('pause');
const note = document.getElementById('live-note');
let paused = false;
let pointed = -Infinity; // when the pointer last moved over what is refreshed

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('button.copy')) return;
  const script = target.nextElementSibling;
  try {
    await navigator.clipboard.writeText(script.textContent);
    target.textContent = 'Copied';
  } catch {
    getSelection().selectAllChildren(script);
    target.textContent = 'Selected: press Ctrl+C';
  }
  setTimeout(() => (target.textContent = 'Copy'), 2000);
});

/** Nothing moves under a pointer that is being aimed, or under text that is being selected. */
function isHeld() {
  const selection = getSelection();
  return paused || performance.now() - pointed < interval || (!selection.isCollapsed && live.contains(selection.anchorNode));
}

/** Replaces the content, and gives the focus back to the same link or, if that is gone, to what held it. */
function replace(fresh) {
  const focused = live.contains(document.activeElement) ? document.activeElement : null;
  const ids = [];
  for (let e = focused; e && live.contains(e); e = e.parentElement) if (e.id) ids.push(e.id);
  const href = focused?.getAttribute('href');
  live.replaceChildren(...fresh.childNodes);
  const holder = ids.map((id) => document.getElementById(id)).find(Boolean);
  if (!holder) return;
  const same = [holder, ...holder.querySelectorAll('a, button')].find((e) => e.tagName === focused.tagName && e.getAttribute('href') === href);
  if (!same) holder.tabIndex = -1;
  (same ?? holder).focus({ preventScroll: true });
}

async function refresh() {
  try {
    if (!document.hidden && !isHeld()) {
      const fresh = await fetchElement(location.href, '#live', 'refresh');
      note.textContent = '';
      if (!isHeld()) {
        pause.hidden = !fresh.hasAttribute('data-refresh');
        if (fresh.innerHTML !== live.innerHTML) replace(fresh);
      }
    }
  } catch (error) {
    note.textContent = `This is out of date. ${explain(error)}`;
  }
  if (!pause.hidden) setTimeout(refresh, interval);
}

if (live?.hasAttribute('data-refresh')) {
  pause.hidden = false;
  pause.addEventListener('click', () => {
    paused = !paused;
    pause.textContent = paused ? 'Resume' : 'Pause';
  });
  for (const type of ['pointermove', 'pointerdown']) live.addEventListener(type, () => (pointed = performance.now()));
  setTimeout(refresh, interval);
}

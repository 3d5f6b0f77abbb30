// The query page: the editor, and the events of a run, which events.go describes.
import { browse } from './browser.js';
import { call, element, explain } from './dom.js';
import { Result } from './result.js';

const [form, editor, runButton, cancelButton, status, output, transaction] =
  ['editor', 'sql', 'run', 'cancel', 'status', 'output', 'transaction'].map((id) => document.getElementById(id));
const token = form.elements.token.value;

// A tab keeps its draft for each account, and its session for as long as the login lasts.
const draftKey = `draft of ${form.dataset.account}`;
const sessionKey = `session of ${token}`;
let session = JSON.parse(sessionStorage.getItem(sessionKey)) ?? { id: '', inTransaction: false };
let running = false;

function setSession(change) {
  session = { ...session, ...change };
  sessionStorage.setItem(sessionKey, JSON.stringify(session));
  transaction.hidden = !session.inTransaction;
}

const post = (path, fields) => call(path, { method: 'POST', body: new URLSearchParams({ token, session: session.id, ...fields }) });

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Returns the offset in some text of a line and a column, which count characters from 1. */
function offsetOf(text, line, column) {
  const lines = text.split('\n');
  const before = lines.slice(0, line - 1).reduce((length, l) => length + l.length + 1, 0);
  return before + [...(lines[line - 1] ?? '')].slice(0, Math.max(column - 1, 0)).join('').length;
}

/** Shows the line of an error with its place marked, and moves the editor's caret there. */
function pointAt(text, offset) {
  const context = 60;
  const lines = text.slice(0, offset).split('\n');
  const [, word, after] = text.slice(offset).match(/^([\p{L}\p{N}_@#]+|.?)(.*)/u);
  const goThere = () => {
    editor.focus();
    editor.setSelectionRange(offset, offset);
  };
  if (editor.value === text) goThere();
  return [
    element('pre', {}, lines.at(-1).slice(-context), element('mark', {}, word || ' '), after.slice(0, context)),
    element('button', { type: 'button', onclick: goThere }, `Line ${lines.length}, column ${[...lines.at(-1)].length + 1}`),
  ];
}

function showError({ code, message, notes }, place = []) {
  const lines = [element('b', {}, code ? `${message} (${code})` : message), ...(notes ?? [])].map((line) => element('p', {}, line));
  const alert = element('div', { className: 'alert', role: 'alert' }, ...lines, ...place);
  output.prepend(alert);
}

/** Runs a script. The source is the editor's text and the script's offset in it, if it comes from there. */
async function run(sql, source) {
  if (running || !sql.trim()) return;
  const started = performance.now();
  const elapsed = () => `${((performance.now() - started) / 1000).toFixed(2)} s`;
  let result, end, outcome = 'Done', mayHaveChangedSchema = false;
  running = true;
  runButton.ariaDisabled = 'true';
  status.textContent = 'Running…';
  output.replaceChildren();
  try {
    for await (const e of events(await post('/query/run', { sql }))) {
      if (e.session) {
        setSession({ id: e.session });
        cancelButton.disabled = false;
      } else if (e.result) {
        result = new Result(e.result, (result?.number ?? 0) + 1);
        output.append(result.element);
      } else if (e.rows) {
        result.add(e.rows);
      } else if (e.count) {
        result.setCount(e.count);
      } else if (e.message) {
        output.append(element('pre', { className: 'message' }, e.message));
        mayHaveChangedSchema = true;
      } else if (e.error) {
        const cancelled = e.error.code === '57014';
        const placed = source && e.error.line && !cancelled;
        outcome = cancelled ? 'Cancelled' : 'Failed';
        showError(e.error, placed ? pointAt(source.text, source.start + offsetOf(sql, e.error.line, e.error.column)) : []);
      } else if (e.end) {
        end = e.end;
        setSession({ inTransaction: end.inTransaction });
      }
    }
    if (!end) throw new Error('the answer was cut short');
  } catch (error) {
    outcome = 'Failed';
    if (error.status === 410) setSession({ id: '', inTransaction: false });
    showError({ message: explain(error) });
  }
  if (document.activeElement === cancelButton) editor.focus();
  running = false;
  runButton.ariaDisabled = null;
  cancelButton.disabled = true;
  status.replaceChildren(`${outcome} in ${elapsed()}${end?.dialect ? `, in the ${end.dialect} dialect` : ''}. `);
  if (mayHaveChangedSchema) reloadSchema();
  if (end?.request) status.append(element('a', { href: `/requests/${end.request}`, target: '_blank' }, 'Plan'));
}

function runEditor() {
  const { value: text, selectionStart, selectionEnd } = editor;
  const [start, end] = selectionStart < selectionEnd ? [selectionStart, selectionEnd] : [0, text.length];
  run(text.slice(start, end), { text, start });
}

const saveDraft = () => sessionStorage.setItem(draftKey, editor.value);

function insert(text) {
  editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, 'end');
  editor.focus();
  saveDraft();
}

/** Shows a table's first rows, and leaves a draft as it is. */
function preview(table) {
  const sql = `SELECT TOP 100 * FROM ${table};`;
  if (!editor.value.trim()) insert(sql);
  run(sql);
}

editor.value = sessionStorage.getItem(draftKey) ?? '';
transaction.hidden = !session.inTransaction;
editor.addEventListener('input', saveDraft);
form.addEventListener('submit', (event) => {
  event.preventDefault();
  runEditor();
});
cancelButton.addEventListener('click', () => post('/query/cancel').catch((error) => showError({ message: explain(error) })));
document.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    runEditor();
  } else if (event.key === 'Escape' && form.contains(event.target)) {
    cancelButton.click();
  }
});
addEventListener('beforeunload', (event) => {
  if (running && !cancelButton.disabled) event.preventDefault(); // leaving cancels the script
});
const reloadSchema = browse({ insert, preview });

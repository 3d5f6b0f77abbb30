// Bars or a line, with one point for each row, in the order of the rows.
import { count, element } from './dom.js';

const height = 240;
const margin = { top: 10, right: 8, bottom: 24, left: 56 };
const mostPoints = { Bars: 200, Line: 10000 };
const characterWidth = 7;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Returns round values that span some numbers and zero. */
function ticksFor(numbers) {
  const [low, high] = [Math.min(0, ...numbers), Math.max(0, ...numbers)];
  const rough = high / 4 - low / 4 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((m) => m * power).find((s) => s >= rough) || rough;
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, i) => (first + i) * step);
}

function axisLabels(points, x, band) {
  const longest = Math.min(Math.max(...points.map((p) => p.label.length)), 12);
  const every = Math.ceil(((longest + 1) * characterWidth) / band);
  const shorten = (label) => (label.length > longest ? `${label.slice(0, longest - 1)}…` : label);
  const place = (i) => ({ x: x(i), y: height - 6, 'text-anchor': 'middle' });
  return points.flatMap((p, i) => (i % every === Math.floor(every / 2) ? [shape('text', place(i), shorten(p.label))] : []));
}

function bars(points, x, y, band) {
  return points.flatMap((p, i) => {
    if (!Number.isFinite(p.value)) return [];
    const box = { x: x(i) - band * 0.4, width: band * 0.8, y: Math.min(y(p.value), y(0)), height: Math.abs(y(p.value) - y(0)) };
    return [shape('rect', box, shape('title', {}, `${p.label}: ${p.text}`))];
  });
}

/** A NULL leaves a gap. Each piece starts with a segment of no length, so that a lone point shows. */
function line(points, x, y) {
  const isDrawn = (i) => Number.isFinite(points[i]?.value);
  const moves = points.map((p, i) => (isDrawn(i) ? `${isDrawn(i - 1) ? 'L' : 'M'}${x(i)} ${y(p.value)}h0` : ''));
  return [shape('path', { d: moves.join('') })];
}

export function drawChart(figure, all, kind, title) {
  const points = all.slice(0, mostPoints[kind]);
  const numbers = points.map((p) => p.value).filter(Number.isFinite);
  if (numbers.length === 0) return figure.replaceChildren('There are no numbers to draw.');
  const width = figure.clientWidth;
  const ticks = ticksFor(numbers);
  const band = (width - margin.left - margin.right) / points.length;
  const x = (i) => margin.left + band * (i + 0.5);
  const y = (value) => margin.top + (height - margin.top - margin.bottom) * ((ticks.at(-1) - value) / (ticks.at(-1) - ticks[0]));
  const grid = ticks.flatMap((tick) => [
    shape('line', { x1: margin.left, x2: width - margin.right, y1: y(tick), y2: y(tick) }),
    shape('text', { x: margin.left - 6, y: y(tick) + 4, 'text-anchor': 'end' }, compact.format(tick)),
  ]);
  const marks = (kind === 'Bars' ? bars : line)(points, x, y, band);
  figure.replaceChildren(
    shape('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title }, ...grid, ...marks, ...axisLabels(points, x, band)),
    element('figcaption', {}, points.length < all.length ? `${title}, for the first ${count(points.length, 'row')}` : title),
  );
}

// One result of a run: its rows in pages, its chart and its CSV.
import { drawChart } from './chart.js';
import { count, element } from './dom.js';

const pageSize = 100;
const longestCell = 2000;

export class Result {
  rows = [];
  page = 0;

  constructor({ names, numeric, csv }, number) {
    Object.assign(this, { names, numeric: numeric ?? [], csv: [csv], number });
    this.element = document.getElementById('result').content.firstElementChild.cloneNode(true);
    this.part('thead').append(element('tr', {}, ...names.map((name, i) => element('th', { className: this.align(i) }, name))));
    this.part('.previous').onclick = () => this.turn(-1);
    this.part('.next').onclick = () => this.turn(1);
    this.part('.download').onclick = () => this.download();
    this.setUpChart();
    this.setCount({ rows: 0, state: 'running' });
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  align(column) {
    return this.numeric[column] ? 'number' : '';
  }

  add({ values, csv }) {
    this.rows.push(...values);
    this.csv.push(csv);
    this.turn(0);
    this.plot();
  }

  setCount({ rows, state }) {
    const suffix = { running: ' so far', whole: '', broken: ', cut short by an error' }[state];
    const kept = count(this.rows.length, 'row');
    this.isPartial = state !== 'whole' || rows > this.rows.length;
    this.part('h2').replaceChildren(`Result ${this.number} `, element('small', {}, count(rows, 'row') + suffix));
    this.part('.cut').hidden = rows <= this.rows.length;
    this.part('.cut').textContent = `Only the first ${kept} are here and in the CSV. For all of them, use mppd sql --format csv.`;
  }

  turn(pages) {
    const last = Math.max(Math.ceil(this.rows.length / pageSize) - 1, 0);
    this.page = Math.min(Math.max(this.page + pages, 0), last);
    const first = this.page * pageSize;
    const shown = this.rows.slice(first, first + pageSize);
    this.part('tbody').replaceChildren(...shown.map((row) => element('tr', {}, ...row.map((value, i) => this.cell(value, i)))));
    this.part('.pager').hidden = last === 0;
    this.part('.pager span').textContent = `${(first + 1).toLocaleString('en')} to ${(first + shown.length).toLocaleString('en')} of ${count(this.rows.length, 'row')}`;
    this.part('.previous').ariaDisabled = String(this.page === 0);
    this.part('.next').ariaDisabled = String(this.page === last);
    if (pages) this.part('.grid').scrollTop = 0;
  }

  cell(value, column) {
    const cell = element('td', { className: this.align(column) });
    if (value === null) cell.append(element('i', {}, 'NULL'));
    else cell.append(value.slice(0, longestCell));
    if (value?.length > longestCell) cell.append(element('i', {}, ' … the rest is in the CSV'));
    return cell;
  }

  download() {
    const byteOrderMark = '\ufeff'; // without it, Excel does not read UTF-8
    const href = URL.createObjectURL(new Blob([byteOrderMark, ...this.csv], { type: 'text/csv' }));
    element('a', { href, download: `result-${this.number}${this.isPartial ? `-first-${this.rows.length}` : ''}.csv` }).click();
    URL.revokeObjectURL(href);
  }

  setUpChart() {
    const [button, chart, labels, values] = ['.plot', '.chart', '.labels', '.values'].map((selector) => this.part(selector));
    this.names.forEach((name, i) => {
      labels.append(new Option(name, i));
      if (this.numeric[i]) values.append(new Option(name, i));
    });
    values.selectedIndex = values.length - 1;
    button.hidden = values.length === 0;
    button.onclick = () => {
      chart.hidden = !chart.hidden;
      button.ariaPressed = String(!chart.hidden);
      this.plot();
    };
    chart.onchange = () => this.plot();
  }

  plot() {
    if (this.part('.chart').hidden) return;
    const [label, value, shape] = ['.labels', '.values', '.shape'].map((selector) => this.part(selector).value);
    const points = this.rows.map((row) => ({ label: row[label] ?? 'NULL', text: row[value], value: Number(row[value] ?? NaN) }));
    drawChart(this.part('figure'), points, shape, `${this.names[value]} by ${this.names[label]}`);
  }
}

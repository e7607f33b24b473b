
// A table of any length that sorts, filters and saves itself. A column is {key, label, value(row), format, tip(row)}.
// One with a `format` holds numbers, and `key` is its name in CSV. A value may be null.

const ROWS_A_PAGE = 100;
const MOST_PRINTED_ROWS = 2000;

class Table {
  /** `shortcuts()` gives filters to offer as buttons, and `classOf(row)` a row's class. */
  constructor({title, columns, rows, classOf, shortcuts = () => []}) {
    Object.assign(this, {columns, rows, classOf, shortcuts, sorting: null, direction: 1});
    this.headings = columns.map(column => html('th', {class: column.format && 'number', scope: 'col'},
        html('button', {click: () => this.sortBy(column)}, breakable(column.label))));
    this.body = html('tbody');
    this.frame = html('div', {class: 'scroll rows'}, html('table', {}, html('thead', {}, html('tr', {}, this.headings)), this.body));
    const example = columns.find(column => column.format && column.format !== String).label;
    this.filter = html('input', {type: 'search', 'aria-label': 'Filter', placeholder: `Filter: a word, or ${example}>1`,
                                 input: () => this.select()});
    this.offers = html('span', {class: 'offers'});
    this.count = html('span', {class: 'note count', 'aria-live': 'polite'});
    const pages = [['First', '«', -Infinity], ['Previous', '‹', -1], ['Next', '›', 1], ['Last', '»', Infinity]];
    this.pager = html('span', {class: 'pager'}, pages.map(([name, sign, step]) =>
      html('button', {'aria-label': `${name} page`, click: () => this.show(this.page + step)}, sign)));
    this.node = html('div', {class: 'table'},
        html('div', {class: 'tools'}, this.filter, this.offers, this.count, this.pager, csvButton(() => title, () => csvTable(columns, this.chosen))),
        this.frame);
  }

  /** Up, then down, then as at first. */
  sortBy(column) {
    [this.sorting, this.direction] = column !== this.sorting ? [column, 1] : this.direction > 0 ? [column, -1] : [null, 1];
    this.headings.forEach((heading, index) => heading.setAttribute('aria-sort',
        this.columns[index] !== this.sorting ? 'none' : this.direction > 0 ? 'ascending' : 'descending'));
    this.select();
  }

  /** A term such as `PAD=1` or `cycles<=500` tests a column. Any other must occur in one. */
  testOf(term) {
    const [, name, relation, wanted] = term.match(/^(.+?)(<=|>=|=|<|>)(.+)$/) ?? [];
    const plain = text => text.toLowerCase().replace(/[ -]/g, '_');
    const column = name && (this.columns.find(one => one.key === name) ??
        this.columns.find(one => [one.key, one.label].map(plain).includes(plain(name))));
    const has = (value, text) => String(value ?? '').toLowerCase().includes(text.toLowerCase());
    if (!column) return row => this.columns.some(one => has(one.value(row), term));
    if (!column.format) return row => relation === '=' && (column.value(row) ?? '').toLowerCase().split(/[,:] /).includes(wanted.toLowerCase());
    const numberIn = text => Number(text.replace(/[,×]/g, ''));
    const limit = numberIn(wanted);
    return row => {
      if (column.value(row) === null) return false;
      const shown = numberIn(column.format(column.value(row)));
      return relation.includes(shown === limit ? '=' : shown < limit ? '<' : shown > limit ? '>' : 'neither');
    };
  }

  /** Filters and sorts again, as it must after the rows have changed. The table must be in the document. */
  select() {
    const terms = this.filter.value.replace(/\s*(<=|>=|=|<|>)\s*/g, '$1').match(/\S+/g) ?? [];
    const tests = terms.map(term => this.testOf(term));
    this.chosen = this.rows.filter(row => tests.every(test => test(row)));
    if (this.sorting) {
      const order = (one, other) => one === null || other === null ? (one === null) - (other === null) :
          this.direction * ((one > other) - (one < other));
      this.chosen = this.chosen.map(row => [this.sorting.value(row), row]).sort(([one], [other]) => order(one, other)).map(([, row]) => row);
    }
    this.show(0);
  }

  /** Offers the shortcuts that apply now. Pressing one again takes it back. */
  refresh() {
    this.offers.replaceChildren(...this.shortcuts().map(([label, term]) => html('button', {click: () => {
      this.filter.value = this.filter.value === term ? '' : term;
      this.select();
    }}, label)));
    this.select();
  }

  show(page) {
    this.page = clamp(page, 0, Math.ceil(this.chosen.length / ROWS_A_PAGE) - 1);
    this.draw();
    this.frame.scrollTop = 0;
  }

  /** Paper cannot turn pages, so it gets the rows from the first on. */
  draw() {
    const total = this.chosen.length;
    const [first, most] = isPrinting() ? [0, MOST_PRINTED_ROWS] : [this.page * ROWS_A_PAGE, ROWS_A_PAGE];
    const shown = this.chosen.slice(first, first + most);
    this.body.replaceChildren(...shown.map(row => this.lineOf(row)));
    this.pager.hidden = total <= most;
    this.count.textContent = (this.pager.hidden ? '' : `${grouped(first + 1)} to ${grouped(first + shown.length)} of `) +
        counted(total, 'row') + (total < this.rows.length ? `, out of ${grouped(this.rows.length)}` : '');
    fitTables(this.node);
  }

  /** The last cell of a row of the class `failed` also takes the empty cells before it. */
  lineOf(row) {
    const cells = this.columns.map(column => {
      const value = column.value(row);
      return html('td', {class: column.format ? 'number' : value?.length > 14 && 'long', 'data-label': column.label, 'data-tip': column.tip?.(row)},
          value !== null && value !== '' && (column.format ? column.format(value) : value));
    });
    const kind = this.classOf(row);
    while (kind === 'failed' && cells.at(-2)?.textContent === '') {
      cells.splice(-2, 1);
      cells.at(-1).colSpan++;
    }
    return html('tr', {class: kind}, cells);
  }
}

/** A long heading, such as a config key, may break after a dot or an underscore. A short one stays whole. */
function breakable(label) {
  return label.length > 10 ? label.split(/(?<=[._])/).map(part => [part, html('wbr')]) : html('span', {class: 'whole'}, label);
}

function csvTable(columns, rows) {
  return [columns.map(column => column.key), ...rows.map(row => columns.map(column => column.value(row)))];
}

/** A column for the member `key` of each row. */
function columnOf(key, label, format, tip) {
  return {key, label, format, tip, value: row => row[key] ?? null};
}

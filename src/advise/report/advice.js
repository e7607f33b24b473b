const CELL = {width: 16.5, height: 14};
const MARGIN = {left: 32, top: 16, bottom: 34};
const BANK_GAP = 3;
const PANEL_GAP = 16;

const range = (from, to) => Array.from({length: to - from}, (_, index) => from + index);
const lanesOf = mask => range(0, 32).filter(lane => mask >>> lane & 1);
const isWanted = cell => cell !== null && cell[2] !== 0;

function centred(x, y, style, text) {
  return svg('text', {x, y, class: style, 'text-anchor': 'middle', 'dominant-baseline': 'central'}, text);
}

/**
 * One picture at a readable size, in a given width. If its banks do not fit, they go in bands below each other, without
 * the bands and rows in which no lane wants anything.
 */
class Panel {
  constructor(picture, width) {
    this.picture = picture;
    this.words = picture.words_per_bank;
    this.pitch = Panel.pitchOf(picture);
    const fitting = Math.max(1, Math.floor((width - MARGIN.left) / this.pitch));
    this.perBand = Math.ceil(data.banks / Math.ceil(data.banks / fitting));
    this.isWhole = this.perBand === data.banks;
  }

  /** Of a bank. A gap keeps those of several words apart. */
  static pitchOf({words_per_bank: words}) { return words === 1 ? CELL.width : words * (CELL.width - 1) + BANK_GAP; }
  static wholeWidthOf(picture) { return MARGIN.left + data.banks * Panel.pitchOf(picture); }

  get cellWidth() { return CELL.width - (this.words === 1 ? 1 : 2); }
  xOf(column) {
    return MARGIN.left + Math.floor(column / this.words) % this.perBand * this.pitch + column % this.words * (this.cellWidth + 1);
  }
  linesWanted(first, end) { return this.picture.lines.filter(({cells}) => cells.slice(first * this.words, end * this.words).some(isWanted)); }

  draw(label) {
    let height = 0;
    const bands = range(0, Math.ceil(data.banks / this.perBand)).map(band => {
      const [first, end] = [band * this.perBand, Math.min((band + 1) * this.perBand, data.banks)];
      const lines = this.isWhole ? this.picture.lines : this.linesWanted(first, end);
      if (lines.length === 0) return null;
      const top = height + MARGIN.top;
      const bottom = top + lines.length * CELL.height;
      height = bottom + MARGIN.bottom;
      return [
        this.caption(top - MARGIN.top / 2, 'bank'), this.caption(bottom + 15, 'rows'),
        lines.map((line, index) => this.drawLine(line, range(first * this.words, end * this.words), top + index * CELL.height)),
        range(first, end).map(bank => this.drawBank(bank, top, bottom)),
      ];
    });
    const width = MARGIN.left + this.perBand * this.pitch;
    return tipsInTurn(svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label}, bands));
  }

  caption(y, text) { return svg('text', {x: MARGIN.left - 5, y, class: 'axis', 'text-anchor': 'end', 'dominant-baseline': 'central'}, text); }

  /** Some columns of one row. The words of one lane's access share a box. */
  drawLine({row, cells}, columns, y) {
    const height = CELL.height - 1;
    const tip = column => `bank ${Math.floor(column / this.words)}, row ${row}: ` +
        (cells[column] ? `byte ${cells[column][0]} of the region, first in bank ${cells[column][1]}` : 'padding, or outside the region');
    const boxes = [];
    const words = columns.map(column => {
      const [cell, last] = [cells[column], boxes.at(-1)];
      if (!isWanted(cell)) {
        return svg('rect', {x: this.xOf(column), y, width: this.cellWidth, height, class: cell ? 'word' : 'padding', 'data-tip': tip(column),
                            fill: cell && `hsl(${Math.round(300 * cell[1] / data.banks)} 70% 55%)`});
      }
      if (last?.lanes === cell[2] && last.end === column) last.end++;
      else boxes.push({lanes: cell[2], start: column, end: column + 1});
      return null;
    });
    return [this.caption(y + height / 2, row), words, boxes.map(({lanes, start, end}) => {
      const [x, width, wanting] = [this.xOf(start), this.xOf(end - 1) + this.cellWidth - this.xOf(start), lanesOf(lanes)];
      return svg('g', {class: 'touched', 'data-tip': `${wanting.length === 1 ? 'lane' : 'lanes'} ${wanting.join(', ')}\n${tip(start)}`},
          svg('rect', {x, y, width, height, rx: 2}), centred(x + width / 2, y + height / 2, 'lane', wanting[0]));
    })];
  }

  /** A bank's number above it, and below it the count of rows that it has to deliver. */
  drawBank(bank, top, bottom) {
    const x = this.xOf(bank * this.words);
    const width = this.xOf((bank + 1) * this.words - 1) + this.cellWidth - x;
    const rows = this.linesWanted(bank, bank + 1).length;
    const fill = rows === 0 ? 'var(--paper)' : rows <= data.ports ? 'var(--good)' : 'var(--bad)';
    return [
      (bank < 99 || bank % 2 === 0 || this.words > 1) && centred(x + width / 2, top - MARGIN.top / 2, 'axis', bank),
      svg('rect', {x, y: bottom + 6, width, height: 18, rx: 2, style: `fill: ${fill}`}),
      rows > 0 && centred(x + width / 2, bottom + 15, 'load', rows),
    ];
  }
}

function tableOf(comparison) {
  return [
    ['layout', 'row', 'bank', 'word_in_bank', 'byte_of_region', 'first_bank', 'lanes'],
    ...['before', 'after'].flatMap(name => comparison[name].lines.flatMap(({row, cells}) => cells.map((cell, column) => {
      const words = comparison[name].words_per_bank;
      return [name, row, Math.floor(column / words), column % words, cell?.[0], cell?.[1], lanesOf(cell?.[2] ?? 0).join(' ')];
    }))),
  ];
}

/** Its two pictures stand side by side if both fit whole in `width`. */
function drawComparison(comparison, summary, width) {
  const lanes = lanesOf(comparison.lanes);
  const half = (width - PANEL_GAP) / 2;
  const isSideBySide = Panel.wholeWidthOf(comparison.before) <= half;
  const panels = [comparison.before, comparison.after].map(picture => new Panel(picture, isSideBySide ? half : width));
  const note = `${comparison.where}. Each square is a word, coloured by the bank that it was in before. Wavefronts count the ` +
      `whole access; the picture shows the phase of lanes ${lanes[0]} to ${lanes.at(-1)}.` +
      (panels[0].isWhole ? '' : ` The ${data.banks} banks stand in bands of ${panels[0].perBand}, without the bands and rows that no lane wants.`);
  const drawPanel = (panel, name, style) => {
    const cost = counted(panel.picture.wavefronts, 'wavefront');
    return html('div', {}, html('h3', {}, `${name}: `, html('span', {class: style}, cost)), panel.draw(`${name}: ${cost}`));
  };
  const title = `${comparison.region}: its costliest access, ${comparison.op}`;
  return html('section', {}, savable({title, note: `${summary}. ${note}`, table: () => tableOf(comparison)},
      html('p', {class: 'note'}, note),
      html('div', {class: isSideBySide ? 'pair beside' : 'pair'}, drawPanel(panels[0], 'Before', 'bad'), drawPanel(panels[1], 'After', 'good')),
      legend([['var(--ink)', 'wanted by that lane'],
              ['var(--good)', `a bank with ${data.ports === 1 ? 'one row' : `up to ${data.ports} rows`} to deliver`],
              ['var(--bad)', 'a bank with more, which take turns'], ['var(--card)', 'padding']])));
}

/** A declaration is needed in any case. The other pieces of code say one thing in several forms. */
function drawStep({action, code}) {
  const forms = code.filter(([what]) => what !== 'declaration');
  const list = pieces => html('div', {class: 'code'}, pieces.map(([what, text]) => [html('span', {class: 'note'}, what), copyable(text)]));
  return [
    html('p', {}, action), list(code.filter(piece => !forms.includes(piece))),
    forms.length > 1 && html('p', {class: 'note alternatives'}, 'These forms are alternatives: use only one of them.'), list(forms),
  ];
}

/** The lines of a unified diff, each with the class of its kind. */
function diffLines(patch) {
  const kindOf = line => (/^(--- |\+\+\+ |@@ )/.test(line) ? 'place' : {'-': 'removed', '+': 'added'}[line[0]]);
  return patch.split(/(?<=\n)/).map(line => html('span', {class: kindOf(line)}, line));
}

function drawPatch(patch, name) {
  const block = copyable(patch);
  block.querySelector('code').replaceChildren(...diffLines(patch));
  block.append(html('button', {class: 'save-diff', click: () => download(name, 'diff', patch)}, '↓ Patch'));
  block.classList.add('diff');
  return [block, html('p', {class: 'note'}, 'Apply it with ', html('code', {}, 'patch -p0'), ', in the folder where smemsim ran.')];
}

function drawChoice(choice) {
  return html('div', {}, (choice.steps ?? []).map(drawStep), choice.edit && drawPatch(choice.edit.patch, choice.summary));
}

function drawDropped(dropped) {
  return dropped.length > 0 && html('div', {class: 'dropped'}, html('h3', {}, 'Tried and dropped'),
      dropped.map(({summary, reason, patch}) => html('details', {},
          html('summary', {}, `${summary}: ${reason}`), html('div', {class: 'diff'}, html('code', {}, diffLines(patch))))));
}

function drawKernel(kernel, number) {
  const columns = ['wavefronts', 'bank_conflicts', 'cycles', 'extra_bytes', 'resident_blocks'];
  const launchColumns = kernel.current.estimate ? ['launch', 'speed-up'] : [];
  const headings = [...columns, ...launchColumns].map(key => key.replace('_', ' '));
  const cells = choice => [...columns.map(key => grouped(choice[key])), ...launchColumns.map((_, index) => choice.launch[index])]
      .map((text, index) => html('td', {class: 'number', 'data-label': headings[index]}, text));
  const steps = html('div', {class: 'steps'});
  const pictures = html('div');
  let chosen = 0;
  const drawPictures = () => pictures.replaceChildren(...(kernel.choices[chosen]?.pictures ?? []).map(comparison =>
    drawComparison(comparison, `Choice ${chosen + 1}: ${kernel.choices[chosen].summary}`, steps.clientWidth)));
  const choose = choice => {
    chosen = choice;
    rows.forEach((row, index) => {
      row.classList.toggle('chosen', index === chosen);
      row.querySelector('input').checked = index === chosen;
    });
    steps.replaceChildren(drawChoice(kernel.choices[chosen]));
    drawPictures();
  };
  const rows = kernel.choices.map((choice, index) => html('tr', {class: 'choice', click: () => choose(index)},
      html('td', {}, html('label', {}, html('input', {type: 'radio', name: `kernel${number}`}), ` ${index + 1}. ${choice.summary} `),
          html('span', {class: 'note status'}, choice.compiled ? 'compiled and run' : 'not compiled')),
      cells(choice)));

  main.append(html('section', {},
      (kernel.name !== '' || data.kernels.length > 1) && html('h2', {}, `Kernel ${kernel.heading}`,
          kernel.launches > 1 && ` (${counted(kernel.launches, 'launch', 'launches')})`,
          kernel.launch_name !== '' && `, ${kernel.launches > 1 ? 'first ' : ''}in '${kernel.launch_name}'`),
      html('p', {}, kernel.findings.join(' ')),
      kernel.instructions > 0 && html('div', {class: 'scroll'}, html('table', {},
          html('thead', {}, html('tr', {}, html('th', {}, 'choice'), headings.map(heading => html('th', {class: 'number'}, heading)))),
          html('tbody', {}, html('tr', {}, html('td', {}, 'as it is'), cells(kernel.current)), rows))),
      steps, drawDropped(kernel.dropped), kernel.notes.map(note => html('p', {class: note.leaves_out_traffic ? 'warning' : 'note'}, note.text))), pictures);
  if (rows.length > 0) choose(0);
  whenLookChanges(drawPictures);
}

/** Its rows are texts, the headings first. A column with nothing below its heading is left out. */
function drawRanking({opening, rows: [headings = [], ...rows]}) {
  const shown = range(0, headings.length).filter(column => rows.some(row => row[column] !== ''));
  const line = (tag, texts) => html('tr', {}, shown.map(column =>
    html(tag, {class: column > 0 && column < headings.length - 1 && 'number', 'data-label': headings[column]}, texts[column] || null)));
  return (opening !== '' || rows.length > 0) && html('section', {id: 'ranking'}, html('p', {}, opening),
      html('div', {class: 'scroll'},
          html('table', {}, html('thead', {}, line('th', headings)), html('tbody', {}, rows.map(row => line('td', row))))));
}

filled(main, {}, [html('h1', {}, data.title), changesNote(),
  data.warning !== '' && html('p', {class: 'warning', role: 'alert'}, data.warning), data.ranking && drawRanking(data.ranking)]);
data.kernels.forEach(drawKernel);
fitTables();


// The heat map of the banks and the timeline of the warps, which share one zoomable axis of cycles.
// A row of either has layers, and a layer has one base-36 digit a column: its share of that column's cycles.

const GUTTER = 30;
const AXIS_HEIGHT = 20;
const SHADES = 8;

const columnCount = Math.ceil((timeline.to - timeline.from) / timeline.step);
const cycleAt = column => Math.min(timeline.from + column * timeline.step, timeline.to);
const sumOf = shares => shares.reduce((sum, part) => sum + part);

function meanShare(digits, first, end) {
  let sum = 0;
  for (let column = first; column < end; column++) sum += parseInt(digits[column], 36);
  return sum / 35 / (end - first);
}

/** A timeline cell: each layer takes its share of the height, to a quarter of a pixel. */
function stackedCell(shares, height) {
  const scale = 4 * height / Math.max(1, sumOf(shares));
  return {heights: shares.map(part => (part === 0 ? 0 : Math.max(1, Math.round(part * scale)) / 4)), opacity: 1};
}

/** A heat map cell: the layers divide the whole height, and the busier the bank, the deeper their colours. */
function heatCell(shares, height) {
  const busy = sumOf(shares);
  const {heights} = stackedCell(shares.map(part => share(part, busy)), height);
  return {heights, opacity: Math.ceil(SHADES * Math.min(1, Math.sqrt(busy))) / SHADES};
}

/** Who held a warp slot in the cycles from `from` up to `to`. */
function tenantsInWords(slot, from, to) {
  const stays = timeline.stays[slot].filter(([start], index, all) => start < to && (all[index + 1]?.[0] ?? Infinity) > from);
  if (stays.length === 0) return [];
  const count = sumOf(stays.map(([, warps]) => warps));
  const first = warpInWords({block: stays[0][2], warp: stays[0][3]});
  const last = warpInWords({block: stays.at(-1)[4], warp: stays.at(-1)[5]});
  return [count === 1 ? first : `among ${grouped(count)} warps in turn, from ${first} to ${last}`];
}

class Chart {
  /** `who(row, from, to)` gives lines that name the warps behind a cell. */
  constructor(view, {title, noun, rows, layers, cellOf, height, who}) {
    Object.assign(this, {view, noun, rows, layers, cellOf, who});
    this.pitch = clamp(Math.floor(height / rows.length), 3, 16);
    this.top = data.kernels.count > 1 ? 16 : 4;
    this.drawing = tipsOnGrid(svg('svg', {
      class: 'chart',
      role: 'img',
      'aria-label': title,
      pointerdown: event => this.press(event),
      pointermove: event => this.drag(event),
      pointerup: event => this.release(event),
      pointercancel: () => this.endDrag(),
    }), {
      size: () => [Math.ceil((view.end - view.first) / this.stride), rows.length],
      cellAt: (x, y) => x >= GUTTER && [Math.floor((this.columnAt(x) - view.first) / this.stride), Math.floor((y - this.top) / this.pitch)],
      spot: (cell, row) => this.spot(view.first + cell * this.stride, row),
    });
    this.used = upTo(layers.length).filter(layer => rows.some(row => /[^0]/.test(row[layer])));
    this.mark = html('div', {class: 'window-mark', hidden: ''});
    this.node = savable({title, note: () => view.resolution(), table: () => this.table()},
        this.drawing, this.mark, legendOf(this.used.map(layer => layers[layer])));
  }

  /** The columns that are drawn as one. */
  get stride() { return Math.ceil((this.view.end - this.view.first) / this.width); }
  get height() { return this.rows.length * this.pitch; }
  xOf(column) { return GUTTER + (column - this.view.first) / (this.view.end - this.view.first) * this.width; }
  xOfCycle(cycle) {
    const column = cycle >= timeline.to ? columnCount : (cycle - timeline.from) / timeline.step;
    return clamp(this.xOf(column), GUTTER, GUTTER + this.width);
  }
  columnAt(x) {
    const {first, end} = this.view;
    return clamp(first + Math.floor((x - GUTTER) / this.width * (end - first)), first, end - 1);
  }
  sharesAt(row, first) { return row.map(digits => meanShare(digits, first, Math.min(first + this.stride, this.view.end))); }

  draw() {
    this.width = widthOf(this.node) - GUTTER;
    const {top, height} = this;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(14 / this.pitch)));
    this.chosen = svg('rect', {class: 'chosen', y: top, width: 0, height});
    redraw(this.drawing, GUTTER + this.width, top + height + AXIS_HEIGHT,
        svg('rect', {class: 'ground', x: GUTTER, y: top, width: this.width, height}),
        this.drawCells(),
        upTo(Math.ceil(this.rows.length / every)).map(index =>
          svg('text', {class: 'axis end', x: GUTTER - 5, y: top + (index * every + 0.5) * this.pitch + 4.5}, index * every)),
        cycleAxis({from: cycleAt(this.view.first), to: cycleAt(this.view.end), xOf: cycle => this.xOfCycle(cycle),
                   y: top + height + 15, top: top + height, bottom: top + height + 4}),
        data.kernels.count > 1 && this.drawLaunches(), this.chosen);
  }

  underline({from, to}) {
    this.mark.hidden = to <= cycleAt(this.view.first) || from >= cycleAt(this.view.end);
    const left = Math.min(this.xOfCycle(from), GUTTER + this.width - 3);
    Object.assign(this.mark.style, {marginLeft: `${left}px`, width: `${this.xOfCycle(to) - left}px`});
  }

  /** One path for each colour and shade, in which equal neighbours are one rectangle. */
  drawCells() {
    const outlines = new Map();
    this.rows.forEach((row, index) => {
      const runs = [];
      for (let first = this.view.first; first < this.view.end; first += this.stride) {
        const cell = this.cellOf(this.sharesAt(row, first), this.pitch - (this.pitch > 4 ? 1 : 0));
        const look = `${cell.opacity} ${cell.heights}`;
        if (look !== runs.at(-1)?.look) runs.push({...cell, look, left: Math.round(this.xOf(first))});
      }
      runs.forEach(({heights, opacity, left}, run) => {
        const width = (runs[run + 1]?.left ?? GUTTER + this.width) - left;
        let y = this.top + index * this.pitch;
        heights.forEach((height, layer) => {
          if (height === 0) return;
          const style = `fill: ${this.layers[layer].colour}; fill-opacity: ${opacity}`;
          outlines.set(style, `${outlines.get(style) ?? ''}M${left} ${y}h${width}v${height}h${-width}z`);
          y += height;
        });
      });
    });
    return [...outlines].map(([style, d]) => svg('path', {style, d}));
  }

  drawLaunches() {
    return Object.values(data.launches).map(launch => {
      const [left, right] = [launch.from, launch.to].map(cycle => Math.round(this.xOfCycle(cycle)));
      if (right - left < 3) return null;
      const room = right - left - 8;
      const label = room > 90 ? fitted(launchInWords(launch), room) : textWidth(launch.launch, '11px') <= room && launch.launch;
      return [
        launch.from >= cycleAt(this.view.first) && svg('path', {class: 'border', d: `M${left + 0.5} 2v${this.top + this.height - 2}`}),
        svg('text', {class: 'launch', x: left + 4, y: 11}, label),
      ];
    });
  }

  xOfEvent(event) { return event.clientX - this.drawing.getBoundingClientRect().x; }

  press(event) {
    if (event.button !== 0) return;
    this.anchor = this.xOfEvent(event);
    if (event.isTrusted) this.drawing.setPointerCapture(event.pointerId);
  }

  drag(event) {
    if (this.anchor === undefined) return;
    const x = this.xOfEvent(event);
    filled(this.chosen, {x: Math.min(this.anchor, x), width: Math.abs(this.anchor - x)}, []);
  }

  endDrag() {
    this.anchor = undefined;
    this.chosen.setAttribute('width', 0);
  }

  release(event) {
    if (this.anchor === undefined) return;
    const [left, right] = [this.anchor, this.xOfEvent(event)].sort((a, b) => a - b);
    this.endDrag();
    this.view.onPick(cycleAt(this.columnAt(left)));
    if (right - left > 8) this.view.zoom(this.columnAt(left), this.columnAt(right) + 1);
  }

  spot(first, index) {
    const end = Math.min(first + this.stride, this.view.end);
    const [from, to] = [cycleAt(first), cycleAt(end)];
    const parts = this.sharesAt(this.rows[index], first).flatMap((part, layer) =>
      (part === 0 ? [] : [(to - from === 1 ? '' : `about ${percent(part)} `) + this.layers[layer].label]));
    const launches = [...new Set([launchAt(from), launchAt(to - 1)])].filter(Boolean).map(launchInWords);
    const text = joined('\n', `${this.noun} ${index}, ${cyclesInWords(from, to)}`, ...launches,
        ...(parts.length > 0 ? [...this.who(index, from, to), ...parts] : ['idle']));
    return {x: this.xOf((first + end) / 2), y: this.top + (index + 0.5) * this.pitch, text};
  }

  /** A line for each stretch of equal columns in which something happened, with each layer's share of its cycles. */
  table() {
    const lines = [[this.noun.replace(' ', '_'), 'from_cycle', 'to_cycle', ...this.used.map(layer => this.layers[layer].label)]];
    this.rows.forEach((row, index) => {
      const digitsAt = column => this.used.map(layer => row[layer][column]).join('');
      for (let first = this.view.first, end = first + 1; first < this.view.end; end++) {
        if (end < this.view.end && digitsAt(end) === digitsAt(first)) continue;
        const shares = this.used.map(layer => Number(meanShare(row[layer], first, first + 1).toFixed(2)));
        if (shares.some(Boolean)) lines.push([index, cycleAt(first), cycleAt(end), ...shares]);
        first = end;
      }
    });
    return lines;
  }
}

class TimelineView {
  /** `onPick` gets the cycle of a click, or the first one of a drag. */
  constructor(onPick) {
    Object.assign(this, {first: 0, end: columnCount, onPick});
    this.charts = [
      new Chart(this, {title: 'Banks by cycle', noun: 'bank', rows: timeline.banks, layers: PASS_KINDS, cellOf: heatCell, height: 224,
                       who: (_, from, to) => servedInWords(from, to)}),
      new Chart(this, {title: 'Warps by cycle', noun: 'warp slot', rows: timeline.slots, layers: STATES, cellOf: stackedCell, height: 320,
                       who: tenantsInWords}),
    ];
    this.note = html('p', {id: 'resolution', class: 'note'});
    const change = (shift, scale) => () => {
      const length = clamp(Math.round((this.end - this.first) * scale), Math.min(8, columnCount), columnCount);
      const first = clamp(Math.round((this.first + this.end) / 2 + (shift - 0.5) * length), 0, columnCount - length);
      this.zoom(first, first + length);
    };
    this.node = html('section', {id: 'timeline'},
        html('div', {class: 'heading'}, html('h2', {}, 'Timelines'), html('span', {class: 'controls'},
            buttons(['◀', 'Earlier', change(-0.5, 1)], ['▶', 'Later', change(0.5, 1)], ['+', 'Zoom in', change(0, 0.5)],
                ['−', 'Zoom out', change(0, 2)], ['All', 'Show all cycles', change(0, Infinity)]))),
        this.charts.map(chart => chart.node), this.note);
  }

  /** Shows the columns from `first` up to `end`. */
  zoom(first, end) {
    Object.assign(this, {first, end});
    tooltip.hide();
    this.draw();
  }

  /** Underlines the cycles whose accesses are shown. */
  mark(cycles) {
    this.marked = cycles;
    for (const chart of this.charts) chart.underline(cycles);
  }

  resolution() {
    const cycles = this.charts[0].stride * timeline.step;
    const isNamed = launchAt(cycleAt(this.end) - 1);
    return joined(' ',
        `Cycles ${grouped(cycleAt(this.first))} to ${grouped(cycleAt(this.end) - 1)} of ${grouped(timeline.length)}.`,
        cycles === 1 ? 'Every cycle is drawn.' : `Aggregated: each column sums ${grouped(cycles)} cycles, and a paler bank was less busy.`,
        data.kernels.count > 1 && `Launches follow one another${isNamed ? '' : ', and only the first ones are marked'}.`,
        data.launch_count > data.kernels.count && 'A repeated launch is drawn once.');
  }

  /** The view must be in the document. */
  draw() {
    for (const chart of this.charts) chart.draw();
    if (this.marked) this.mark(this.marked);
    this.note.textContent = joined(' ', this.resolution(), 'Drag to zoom.', this.marked && 'The accesses below are those of the underlined cycles: click to move there.',
        timeline.step > 1 && `For single cycles, run again with ${optionsFrom(cycleAt(this.first))}.`);
  }
}

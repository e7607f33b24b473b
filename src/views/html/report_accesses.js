
// A window of cycles with a row for each access in flight: queued, in service pass by pass, and returning.

const STAGES = [
  {label: 'queued', colour: 'var(--grey)', thickness: 4},
  {label: 'in service', colour: 'var(--waiting)', thickness: 12},
  {label: 'returning', colour: 'var(--green)', thickness: 4},
];
const MOST_ROWS = 300;
const WINDOW_LENGTHS = [25, 50, 100, 200, 500, 1000, 2000, 5000];

/** `stages` has the first cycle of each stage, and then that of completion. */
const accesses = data.accesses.rows.map(row => ({
  ...row,
  site: {...data.accesses.sites[row.site], line: row.line},
  issue: row.stages[0],
  complete: row.stages[3],
  passes: row.passes.map(([start, cycles, kind]) => ({from: row.stages[0] + start, to: row.stages[0] + start + cycles, kind})),
  replays: row.replays.map(start => row.stages[0] + start),
}));
/** The page lists every access that is issued before this cycle. */
const listedUntil = data.accesses.left_out_from ?? timeline.to;

const accessInWords = access => `access ${access.id}, ${warpInWords(access)}`;

/** Lines that name the accesses which the banks served in the cycles from `from` up to `to`. */
function servedInWords(from, to) {
  if (to > listedUntil) return [];
  const served = accesses.filter(({passes}) => passes.some(pass => pass.from < to && pass.to > from)).map(accessInWords);
  return served.length === 0 ? [] : [`the banks serve ${served.slice(0, 2).join('; ')}${served.length > 2 ? `; and ${served.length - 2} more` : ''}`];
}

function lifeInWords({issue, complete, stages, replays}) {
  const spans = STAGES.map(({label}, stage) => `${grouped(stages[stage + 1] - stages[stage])} ${label}`);
  return `Issued in cycle ${grouped(issue)} and complete in ${grouped(complete)}. Cycles: ${spans.join(', ')}` +
      `${replays.length > 0 ? `; ${counted(replays.length, 'replay')}` : ''}.`;
}

class AccessWindow {
  /** `onMove` gets the cycles of each new window. */
  constructor(onMove) {
    this.onMove = onMove;
    this.view = new AccessView('chosen-access');
    this.start = html('input', {type: 'number', min: timeline.from, max: timeline.to - 1, change: () => this.moveTo(this.start.valueAsNumber)});
    this.lengths = html('select', {change: () => this.moveTo(this.from)}, WINDOW_LENGTHS.map(length => html('option', {value: length}, grouped(length))));
    this.drawing = tipsOnGrid(svg('svg', {
      class: 'rows',
      role: 'img',
      'aria-label': 'Accesses by cycle',
      click: () => this.openSpot(),
      pointerdown: () => { this.spotted = null; },
      keydown: ({key}) => key === 'Enter' && this.openSpot(),
    }), {
      size: () => [this.to - this.from, this.rows.length],
      cellAt: (x, y) => this.cellAt(x, y),
      spot: (cycle, row) => this.spot(this.from + cycle, row),
    });
    this.frame = html('div', {class: 'scroll rows-frame', scroll: () => this.pinAxis()}, this.drawing);
    this.limits = html('p', {id: 'window', class: 'note'});
    const shift = direction => () => this.moveTo(this.from + direction * Math.ceil(this.lengths.value / 2));
    const controls = html('div', {class: 'controls'},
        html('label', {}, 'From cycle ', this.start), html('label', {}, 'for ', this.lengths),
        buttons(['◀', 'Earlier', shift(-1)], ['▶', 'Later', shift(1)]));
    const key = legend([...[...STAGES, ...PASS_KINDS].map(({colour, label}) => [colour, label]),
      ...(accesses.some(({replays}) => replays.length > 0) ? [['var(--purple)', 'issued again']] : [])]);
    this.figure = savable({title: 'Accesses by cycle', note: () => this.limits.textContent, table: () => this.table()},
        controls, this.frame, key, this.limits);
    this.node = html('section', {id: 'accesses'}, this.figure, this.view.node);
  }

  /** Shows the whole life of an access, or else the first cycles. The view must be in the document. */
  moveAround(access) {
    const [from, to] = access ? [access.issue, access.complete] : [timeline.from, timeline.from];
    const length = WINDOW_LENGTHS.find(cycles => cycles >= Math.max(100, 1.1 * (to - from))) ?? WINDOW_LENGTHS.at(-1);
    this.lengths.value = length;
    this.chosen = access;
    this.moveTo(from - Math.floor(length / 20));
    this.frame.scrollTop = Math.max(0, (this.rows.indexOf(access) - 6) * this.pitch);
  }

  moveTo(cycle) {
    this.from = clamp(Number.isFinite(cycle) ? Math.floor(cycle) : this.from, timeline.from, timeline.to - 1);
    this.to = Math.min(this.from + Number(this.lengths.value), timeline.to);
    this.start.value = this.from;
    this.inFlight = accesses.filter(({issue, complete}) => issue < this.to && complete > this.from);
    this.rows = this.inFlight.slice(0, MOST_ROWS);
    const launches = Object.values(data.launches).filter(({from, to}) => from < this.to && to > this.from).map(launchInWords);
    const isCut = this.to > listedUntil;
    this.limits.textContent = joined(' ',
        `${counted(this.inFlight.length, 'access', 'accesses')} ${isCut ? 'listed' : 'in flight'} in ${cyclesInWords(this.from, this.to)}` +
            `${launches.some(Boolean) && launches.length <= 3 ? ` (${launches.join('; ')})` : ''}.`,
        this.inFlight.length > MOST_ROWS && `The first ${MOST_ROWS} are drawn; a shorter window shows the others.`,
        listedUntil < timeline.to && `This page leaves out accesses that are issued from cycle ${grouped(listedUntil)} on: ` +
            `for those, run again with ${optionsFrom(Math.max(this.from, listedUntil))}.`,
        listedUntil === timeline.to && timeline.to - timeline.from < timeline.length &&
            `This page has ${cyclesInWords(timeline.from, timeline.to)}: --from and --to choose others.`);
    this.limits.classList.toggle('warning', isCut);
    this.draw();
    this.onMove({from: this.from, to: this.to});
  }

  xOf(cycle) { return this.left + (clamp(cycle, this.from, this.to) - this.from) / (this.to - this.from) * (this.width - this.left); }
  /** The middle of a row's bars. In a narrow window they stand below its label. */
  yOf(row) { return AXIS_HEIGHT + (row + 1) * this.pitch - 9; }

  draw() {
    this.width = widthOf(this.frame);
    [this.left, this.pitch] = this.width < 600 ? [0, 31] : [Math.round(0.4 * this.width), 18];
    const height = AXIS_HEIGHT + this.rows.length * this.pitch;
    const marks = cycleAxis({from: this.from, to: this.to, xOf: cycle => this.xOf(cycle), y: 13, top: AXIS_HEIGHT, bottom: height});
    this.axis = svg('g', {}, svg('rect', {class: 'backing', width: this.width, height: AXIS_HEIGHT}), marks.map(([, number]) => number));
    const chosen = this.rows.indexOf(this.chosen);
    redraw(this.drawing, this.width, height,
        chosen >= 0 && svg('rect', {class: 'marked', y: AXIS_HEIGHT + chosen * this.pitch, width: this.width, height: this.pitch}),
        marks.map(([line]) => line), this.drawLabels(), this.rows.map((access, row) => this.drawBars(access, this.yOf(row))), this.axis);
    this.pinAxis();
  }

  pinAxis() { this.axis.style.transform = `translateY(${this.frame.scrollTop}px)`; }

  drawLabels() {
    const cells = this.rows.map(({id, block, warp, site}) =>
      [`#${id}`, `block ${block}, warp ${warp}`, site.op, joined(': ', site.line, site.text || site.label)]);
    const starts = [2];
    for (const column of [0, 1, 2]) starts.push(starts[column] + Math.max(0, ...cells.map(texts => textWidth(texts[column], '11px'))) + 8);
    const end = (this.left || this.width) - 8;
    return cells.map((texts, row) => texts.map((text, column) => svg('text',
        {class: column === 0 ? 'id' : 'label', x: starts[column], y: AXIS_HEIGHT + row * this.pitch + 13}, fitted(text, end - starts[column]))));
  }

  drawBars({stages, passes, replays}, y) {
    const bars = (spans, colour, thickness) => {
      const d = spans.filter(({from, to}) => from < this.to && to > this.from).map(({from, to}) => {
        const width = this.xOf(to) - this.xOf(from);
        const drawn = (width >= 4 && thickness > 4 ? width - 1 : Math.max(width, 1)).toFixed(1);
        return `M${this.xOf(from).toFixed(1)} ${y - thickness / 2}h${drawn}v${thickness}h-${drawn}z`;
      }).join('');
      return d !== '' && svg('path', {style: `fill: ${colour}`, d});
    };
    return svg('g', {class: 'life'},
        STAGES.map(({colour, thickness}, stage) => bars([{from: stages[stage], to: stages[stage + 1]}], colour, thickness)),
        bars(replays.map(from => ({from, to: from + 1})), 'var(--purple)', 16),
        [1, 0].map(kind => bars(passes.filter(pass => pass.kind === kind), PASS_KINDS[kind].colour, 12)));
  }

  cellAt(x, y) {
    if (y < this.frame.scrollTop + AXIS_HEIGHT) return null;
    const row = Math.floor((y - AXIS_HEIGHT) / this.pitch);
    if (x < this.left) return [Math.max(0, this.rows[row]?.issue - this.from), row];
    return [Math.floor((x - this.left) / (this.width - this.left) * (this.to - this.from)), row];
  }

  spot(cycle, row) {
    const access = this.rows[row];
    const {site, stages, passes} = access;
    const pass = passes.findIndex(({from, to}) => from <= cycle && cycle < to);
    const stage = STAGES[stages.findLastIndex(start => start <= cycle)];
    const now = pass < 0 ? stage?.label : `pass ${pass + 1} of ${passes.length}, ${PASS_KINDS[passes[pass].kind].label}`;
    this.spotted = {access, pass};
    return {x: this.xOf(cycle + 0.5), y: this.yOf(row), text: joined('\n',
        `${accessInWords(access)}: ${site.op}`, launchInWords(data.launches[access.kernel]),
        joined('  ', placeOf(site), site.text || site.label), lifeInWords(access), now && `In cycle ${grouped(cycle)}: ${now}.`)};
  }

  openSpot() {
    if (!this.spotted) return;
    const {access, pass} = this.spotted;
    const picture = data.pictures[access.picture];
    this.chosen = access;
    this.draw();
    this.view.show({
      site: access.site,
      picture,
      wavefront: Math.max(0, pass),
      about: `${joined(', in ', `Access ${access.id}, by ${warpInWords(access)}`, launchInWords(data.launches[access.kernel]))}. ${lifeInWords(access)}`,
      more: !picture && `The page had no room for its picture: run again with --from ${access.complete - 1} --to ${access.complete}.`,
    });
    this.view.focus();
    tooltip.hide();
    this.view.node.scrollIntoView({block: 'nearest'});
  }

  /** A line for each stage and pass of the accesses in flight. */
  table() {
    return [
      ['access_id', 'kernel', 'block', 'warp', 'op', 'file', 'line', 'stage', 'pass', 'bank_conflict', 'from_cycle', 'to_cycle'],
      ...this.inFlight.flatMap(({id, kernel, block, warp, site, stages, passes}) => [
        ...STAGES.map(({label}, stage) => [label, null, null, stages[stage], stages[stage + 1]]),
        ...passes.map(({from, to, kind}, pass) => ['pass', pass + 1, kind === 1, from, to]),
      ].map(span => [id, kernel, block, warp, site.op, site.file, site.line || null, ...span])),
    ];
  }
}

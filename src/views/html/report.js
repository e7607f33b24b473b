
// The report page: the summary, the lists, and the views of the other scripts.

const summary = data.summary;
const inMicro = time => time?.replace('us', 'µs');
/** Each has `draw()`, which needs it to be in the document. */
const drawnViews = [];

const PASSES = {
  copy: 'of the wavefronts are cp.async',
  bulk: 'passes of bulk copies',
  wgmma: 'passes of wgmma',
  other: 'shuffles and empty passes',
};

/** A figure that takes the page's width. `shapes(width)` gives its contents. */
function wideFigure(options, height, shapes, ...below) {
  const drawing = svg('svg', {role: 'img', 'aria-label': options.title});
  const figure = savable(options, drawing, below);
  drawnViews.push({draw: () => redraw(drawing, widthOf(figure), height, shapes(widthOf(figure)))});
  return figure;
}

function warpTimeFigure() {
  const states = STATES.filter(({cycles}) => cycles > 0).sort((one, other) => other.cycles - one.cycles)
      .map(state => ({...state, part: share(state.cycles, summary.warp_cycles)}));
  const shapes = width => states.map(({colour, label, cycles, part}, index) => svg('rect', {
    x: width * sumOf([0, ...states.slice(0, index).map(state => state.part)]), width: width * part, height: 12,
    style: `fill: ${colour}`, 'data-tip': `${label}: ${counted(cycles, 'cycle')}`,
  }));
  const table = () => [['state', 'warp_cycles'], ...states.map(({label, cycles}) => [label, cycles])];
  return wideFigure({title: 'Warp time', note: 'The cycles of all warps, by what each does or waits for.', table}, 12, shapes,
      legend(states.map(({colour, label, part}) => [colour, `${percent(part)} ${label}`])));
}

function conflictCost() {
  const {cycles, conflict_free_cycles: ideal} = summary;
  if (ideal === undefined) return summary.bank_conflicts > 0 ? [['?', 'conflict cost: run with --conflict-cost']] : [];
  const cost = Math.max(0, cycles - ideal);
  return [[grouped(cost), `cycles of conflict cost, ${percent(share(cost, cycles))}: ${grouped(ideal)} without conflicts`]];
}

function summarySection() {
  const hasEngines = data.wavefronts_by_kind.bulk + data.wavefronts_by_kind.wgmma > 0;
  const optional = (value, label) => (value ? [[grouped(value), label]] : []);
  return html('section', {id: 'summary'},
      figures([
        [grouped(summary.cycles), 'cycles of shared memory alone'],
        ...conflictCost(),
        [grouped(summary.instructions), 'instructions'],
        [grouped(summary.wavefronts), `wavefronts, ${grouped(share(summary.wavefronts, summary.instructions), 2)} an instruction`],
        [grouped(summary.bank_conflicts), `bank conflicts, ${percent(share(summary.bank_conflicts, summary.wavefronts))} of the wavefronts`],
        [grouped(summary.bytes_per_cycle, 1), `bytes a cycle${hasEngines ? ' without bulk copies and wgmma' : ''}, of a peak of ${summary.peak_bytes_per_cycle}`],
        ...optional(summary.retries, 'retries of atomics'),
        ...Object.entries(PASSES).flatMap(([kind, label]) => optional(data.wavefronts_by_kind[kind], label)),
        ...optional(summary.replays, 'replays'),
        ...optional(summary.store_collisions, 'stores that collide'),
      ]),
      !data.estimate && summary.bank_conflicts > 0 && html('p', {class: 'note'},
          'The conflict cost leaves out global memory, arithmetic and blocks that did not run. --estimate gives its share of a whole launch.'),
      summary.warp_cycles > 0 && warpTimeFigure());
}

function costSection() {
  const scaled = summary.cost_scaled ? ', scaled from outside the table' : '';
  return html('section', {id: 'cost'},
      html('div', {class: 'heading'}, html('h2', {}, 'Energy and area'), html('span', {class: 'note'}, summary.cost_table + scaled)),
      figures([
        [data.energy, 'pJ'],
        [data.area, 'mm²'],
        [grouped(summary.bank_reads), 'bank reads'],
        [grouped(summary.bank_writes), 'bank writes'],
        [grouped(summary.crossbar_words), 'words through the crossbar'],
      ]),
      html('p', {class: 'note'}, data.cost_note));
}

function unitsFigure({units, board}) {
  const left = Math.ceil(Math.max(...units.map(([name]) => textWidth(name)))) + 12;
  const shapes = width => units.map(([name, busy, limits], index) => {
    const [y, length] = [18 * index + 3, Math.min(480, width - left - 44)];
    return svg('g', {class: limits ? 'unit limiter' : 'unit'},
        svg('text', {y: y + 10}, name), svg('rect', {class: 'ground', x: left, y, width: length, height: 12}),
        svg('rect', {class: 'busy', x: left, y, width: length * Math.min(1, busy), height: 12}),
        svg('text', {class: 'end', x: left + length + 42, y: y + 10}, percent(busy)));
  });
  return wideFigure({title: 'How busy each unit is', note: `Estimated for ${board}.`, table: () => [['unit', 'busy', 'is_limiter'], ...units]},
      18 * units.length + 2, shapes, legend([['var(--bad)', 'limits the launch'], ['var(--good)', 'other units']]));
}

function estimateSection(estimate) {
  const several = data.launch_count > 1;
  const extent = several ?
      `${grouped(estimate.launches)}${estimate.launches < data.launch_count ? ` of ${grouped(data.launch_count)}` : ''} launches` :
      `${counted(estimate.blocks, 'block')} on ${counted(estimate.sms, 'SM')}`;
  return html('section', {id: 'estimate'},
      html('div', {class: 'heading'}, html('h2', {}, 'Estimate for the whole chip'), html('span', {class: 'note'}, estimate.board)),
      figures([
        [inMicro(estimate.time), `for ${extent}`],
        [estimate.limited_by, several ? 'limits most of that time' : 'is the limit'],
        [estimate.gain, `to gain without conflicts${summary.retries ? ', with the retries left in' : ''}`],
        ...several ? [] : [[grouped(estimate.resident_blocks), `${estimate.resident_blocks === 1 ? 'block' : 'blocks'} resident on an SM`]],
      ]),
      estimate.notes.map(note => html('p', {}, note.text)), unitsFigure(estimate));
}

const LEADING_KEYS = ['kernel', 'name', 'file', 'line', 'label', 'op', 'array', 'instructions', 'wavefronts', 'bank_conflicts'];
const KEYS_OF_COSTLIEST_ACCESS = ['access_id', 'block', 'warp', 'issue_cycle', 'picture'];

function tableOf(rows) {
  const own = [...new Set(rows.flatMap(Object.keys))].filter(key => !KEYS_OF_COSTLIEST_ACCESS.includes(key));
  const keys = [...new Set([...LEADING_KEYS.filter(key => own.includes(key)), ...own])];
  return [keys, ...rows.map(row => keys.map(key => row[key]))];
}

/** A column is a heading, a class, and what a row shows there. One with nothing to show is left out. */
function listSection(id, title, {rows, count}, columns, rowAttributes = () => ({})) {
  const shown = columns.filter(([, , cell]) => rows.some(cell));
  return html('section', {id},
      html('div', {class: 'heading'}, html('h2', {}, title),
          html('span', {class: 'note'}, count > rows.length ? `The first ${rows.length} of ${grouped(count)}.` : `All ${count}.`),
          csvButton(() => (count > rows.length ? `first ${rows.length} ${id}` : id), () => tableOf(rows))),
      html('div', {class: 'scroll list'}, html('table', {},
          html('thead', {}, html('tr', {}, shown.map(([heading, kind]) => html('th', {class: kind}, heading)))),
          html('tbody', {}, rows.map((row, index) => html('tr', rowAttributes(index), shown.map(([heading, kind, cell]) =>
            html('td', {class: kind, 'data-label': heading}, cell(row)))))))));
}

/** Lines of text, of which the first is the main one. */
function linesCell(...texts) {
  return texts.some(Boolean) && texts.filter(Boolean).map((text, index) => (index === 0 ? text : html('span', {class: 'note'}, text)));
}

const launchOf = row => data.kernels.count > 1 && launchInWords(data.launches[row.kernel]);
const SOURCE_COLUMN = ['source', 'text', row => linesCell(row.text || row.array, row.inlined, launchOf(row))];

function countColumns(rows) {
  const most = Math.max(...rows.map(row => row.wavefronts));
  const bar = (colour, wavefronts) => html('i', {style: `background: var(${colour}); width: ${100 * share(wavefronts, most)}%`});
  return [
    ['accesses', 'number', row => grouped(row.instructions)],
    ['wavefronts', 'number', row => grouped(row.wavefronts)],
    ['each', 'number', row => row.each],
    ['conflicts', 'number', row => grouped(row.bank_conflicts)],
    ['retries', 'number', row => row.retries > 0 && grouped(row.retries)],
    ['', 'bars', row => html('div', {class: 'cost'}, bar('--good', row.wavefronts - row.bank_conflicts), bar('--bad', row.bank_conflicts))],
  ];
}

const siteView = new AccessView('access');
const accessWindow = columnCount > 0 && data.sites.count > 0 && new AccessWindow(cycles => timelineView.mark(cycles));
const timelineView = columnCount > 0 && new TimelineView(cycle => accessWindow && accessWindow.moveTo(cycle));
const listedAccessOf = site => accesses.find(({id}) => id === site?.access_id);

function showSite(index) {
  const site = data.sites.rows[index];
  document.querySelectorAll('#sites tbody tr').forEach((row, other) => row.setAttribute('aria-selected', other === index));
  const [launch, access] = [data.launches[site.kernel], listedAccessOf(site)];
  const which = site.instructions > 1 ? `The costliest of its ${grouped(site.instructions)} accesses: access` : 'Access';
  const follow = () => {
    accessWindow.moveAround(access);
    accessWindow.node.scrollIntoView();
  };
  siteView.show({
    site,
    picture: data.pictures[site.picture],
    about: joined(' ', `${joined(', in ', `${which} ${site.access_id}, by ${warpInWords(site)}`, launchInWords(launch))}.`,
        site.remark && `(${site.remark})`),
    more: access ? html('button', {class: 'follow', click: follow}, 'Show it in time') :
                   `To see it in time, run again with ${optionsFrom(launch.from + site.issue_cycle)}.`,
  });
}

function sitesSection() {
  const oneFile = new Set(data.sites.rows.map(site => site.file)).size === 1;
  const keydown = (event, index) => {
    const next = index + {Enter: 0, ArrowUp: -1, ArrowDown: 1}[event.key];
    if (!data.sites.rows[next]) return;
    event.preventDefault();
    event.currentTarget.parentNode.rows[next].focus();
    showSite(next);
  };
  return listSection('sites', 'Sites, costliest first: click one', data.sites, [
    ['line', '', site => (oneFile ? site.line : placeOf(site))], ['site', 'name', site => site.label],
    ['operation', '', site => site.op], ...countColumns(data.sites.rows), SOURCE_COLUMN,
  ], index => ({tabindex: 0, click: () => showSite(index), keydown: event => keydown(event, index)}));
}

function enginesSection() {
  const optional = key => row => row[key] > 0 && grouped(row[key]);
  return listSection('engines', 'Bulk copies, wgmma and the waits for them', data.engine_sites, [
    ['line', '', placeOf], ['site', 'name', row => row.label], ['operation', '', row => row.op],
    ['count', 'number', row => grouped(row.commands)], ['wavefronts', 'number', optional('wavefronts')],
    ['conflicts', 'number', optional('bank_conflicts')], ['bytes', 'number', optional('bytes')],
    ['cycles each', 'number', row => grouped(Math.floor(share(row.cycles, row.commands)))], SOURCE_COLUMN,
  ]);
}

function kernelsSection() {
  return listSection('kernels', 'Kernels', data.kernels, [
    ['launch', 'number', row => data.launches[row.kernel].launch],
    ['name', 'text', row => linesCell(row.demangled_name, joined(', in ', row.launch_name, row.group))],
    ['repeat', 'number', row => data.launch_count > data.kernels.count && grouped(row.repeat)],
    ['blocks run', 'number', row => row.grid_blocks && `${grouped(row.blocks)} of ${grouped(row.grid_blocks)}`],
    ['cycles', 'number', row => grouped(row.cycles)], ...countColumns(data.kernels.rows).slice(0, data.estimate ? -1 : Infinity),
    ['estimate', 'number', row => inMicro(row.time)], ['limited by', '', row => row.limited_by],
    ['gain without conflicts', '', row => row.gain], ['complete', '', row => !row.complete && 'no'],
  ]);
}

function notesSection() {
  const {rows, count} = data.notes;
  return html('section', {id: 'notes'}, html('h2', {}, 'Notes'),
      rows.map(note => html('p', {class: note.leaves_out_traffic && 'warning'}, note.text, note.count > 0 && ` (${counted(note.count, 'time')})`)),
      count > rows.length && html('p', {class: 'note'}, `The first ${rows.length} of ${grouped(count)}.`));
}

filled(main, {}, [
  html('header', {}, html('h1', {}, document.title),
      data.description !== '' && html('span', {class: 'note'}, data.is_invented && 'based on ', data.description),
      data.kernels.count === 1 && html('code', {}, launchInWords({...data.launches[1], name: data.kernels.rows[0].demangled_name})),
      data.code && html('span', {id: 'code', class: 'note'}, data.code)),
  changesNote(),
  !data.complete && html('p', {id: 'incomplete', class: 'warning', role: 'alert'}, data.warning),
  summarySection(),
  data.estimate && estimateSection(data.estimate),
  data.sites.count > 0 && [sitesSection(), html('section', {}, siteView.node)],
  data.engine_sites.count > 0 && enginesSection(),
  timelineView && timelineView.node,
  accessWindow && accessWindow.node,
  data.launch_count > 1 && kernelsSection(),
  data.arrays.count > 1 && listSection('arrays', 'Arrays', data.arrays, [
    ['array', 'text', row => linesCell(row.array, launchOf(row))], ['bytes', 'number', row => grouped(row.size)], ...countColumns(data.arrays.rows)]),
  costSection(),
  data.notes.count > 0 && notesSection(),
]);
if (data.sites.count > 0) showSite(0);
if (accessWindow) accessWindow.moveAround(listedAccessOf(data.sites.rows[0]));

drawnViews.push(...AccessView.all, ...[timelineView, accessWindow].filter(Boolean));
const drawAll = () => drawnViews.forEach(view => view.draw());
fitTables();
drawAll();
whenLookChanges(drawAll);
document.addEventListener('keydown', AccessView.onKey);

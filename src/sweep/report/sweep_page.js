
// The sweep's page: what the reader has chosen, the controls for that, and the charts and rows that follow from it.

const MOST_PANELS = 12;
const MOST_WRITTEN_CELLS = 5000;
const MOST_OPTIONS = 2000;

const compact = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});
const count = {format: grouped, brief: value => value < 1e5 ? grouped(value) : compact.format(value), isCount: true, lessIsBetter: true};
const measure = decimals => ({format: value => grouped(value, decimals), brief: value => grouped(value, decimals)});
const hasEstimates = data.figures.includes('estimate_microseconds');
const FIGURES = [
  {key: 'speed_up', label: 'speed-up', neutral: 1, ...measure(2), format: times},
  ...hasEstimates ? [{key: 'estimate_microseconds', label: 'µs of the launch', lessIsBetter: true, ...measure(1)}] : [],
  {key: 'cycles', label: 'cycles', ...count},
  {key: 'wavefronts', label: 'wavefronts', ...count},
  {key: 'bank_conflicts', label: 'bank conflicts', ...count},
  {key: 'bytes_per_cycle', label: 'bytes a cycle', ...measure(1)},
  {key: 'bank_utilization', label: 'bank utilization', ...measure(2)},
];
const remarkColumn = {key: 'remark', label: 'remark', value: remarkOn};
compareRows();

/** What the reader has chosen. At first the longest axis goes across, and inputs go side by side. */
const view = (() => {
  const swept = varying.filter(axis => axis !== inputs);
  const longest = list => list.reduce((best, axis) => axis.values.length > best.values.length ? axis : best, list[0]);
  const across = longest(swept.filter(axis => axis.numeric)) ?? longest(swept) ?? inputs;
  const comparable = [...rows.values()].some(row => row.speed_up > 0 && !row.baseline);
  return {figure: FIGURES[comparable ? 0 : 1], across, down: longest(swept.filter(axis => axis !== across)), held: new Map(), written: true};
})();

/** The axis that gets a panel, or without a second axis a line, for each of its values. */
function sideBySide() {
  return varying.find(axis => axis !== view.across && axis !== view.down && axis.values.length <= MOST_PANELS);
}

function heldAxes() {
  return varying.filter(axis => ![view.across, view.down, sideBySide()].includes(axis));
}

const heldPoint = () => heldAxes().reduce((sum, axis) => sum + (view.held.get(axis) ?? 0) * axis.stride, 0);
const mapCells = () => [view.across, view.down, sideBySide()].reduce((cells, axis) => cells * (axis?.values.length ?? 1), 1);

function tipOf({value, row}) {
  const result = value === null ? !row.status && 'no speed-up, since this row or its baseline took no time or did not run' :
      `${view.figure.label} ${view.figure.format(value)}`;
  return [nameAt(varying, row.point), result, row.estimate_limiter && `limited by ${row.estimate_limiter}`, remarkOn(row)].filter(Boolean).join('\n');
}

/** The points along `view.across` and `down` from `origin`, as the charts take them. */
function planeFrom(origin, down) {
  const {across, figure} = view;
  const cellAt = point => {
    const row = rows.get(point) ?? {point, status: 'not run'};
    return {row, value: row[figure.key] ?? null};
  };
  const names = down?.values.map(value => nameOn(down, value)) ?? [''];
  const cells = names.map((_, row) => across.values.map((_, column) => cellAt(origin + column * across.stride + row * (down?.stride ?? 0))));
  return {across, down, names, cells, tipOf};
}

function chartNote() {
  const {across, figure} = view;
  const isUneven = across.numeric && across.values.some((value, index, all) => index > 1 && value - all[index - 1] !== all[1] - all[0]);
  const alone = figure.key === 'cycles' && 'Cycles are those of shared memory alone.';
  return savedNote([figure.neutral || view.down ? comparisonInWords() : alone, isUneven && `The values of ${across.name} stand at equal distances.`]);
}

/** `place` names the values of the axes that the plane does not span. */
function chartFigure(plane, kind, place, chart) {
  const title = `${kind} of ${view.figure.label} by ${[plane.across, plane.down].filter(Boolean).map(axis => axis.name).join(' and ')}`;
  const columns = [...varying.map(axisColumn), columnOf(view.figure.key), remarkColumn];
  return savable({title: place ? `${title}, for ${place}` : title, note: chartNote(),
                  table: () => csvTable(columns, plane.cells.flat().map(cell => cell.row))}, chart);
}

const [maps, plots] = [html('div', {class: 'panels'}), html('div', {class: 'panels'})];

function drawCharts() {
  const {across, down, figure} = view;
  const side = sideBySide();
  const origins = down && side ? side.values.map((_, index) => heldPoint() + index * side.stride) : [heldPoint()];
  const planes = origins.map(origin => planeFrom(origin, down ?? side));
  const placeOf = index => nameAt(varying.filter(axis => axis !== across && axis !== planes[0].down), origins[index]);
  const width = planes.length > 1 && across.values.length <= 12 ? halfWidth(plots) : plots.clientWidth;
  const range = extent(planes.flatMap(plane => plane.cells.flat().map(cell => cell.value)));
  const written = view.written && mapCells() <= MOST_WRITTEN_CELLS;
  fillPanels(maps, width, planes.map((plane, index) =>
    down && chartFigure(plane, 'Map', placeOf(index), heatMap(plane, figure, width, range, written))));
  fillPanels(plots, width, planes.map((plane, index) =>
    plane.cells.length <= MOST_LINES && chartFigure(plane, 'Plot', placeOf(index), linePlot(plane, figure, width))));
}

/** The controls stay in the document, and so keep the focus. Each of these brings one up to date. */
const updates = [];

function update() {
  updates.forEach(one => one());
  drawCharts();
}

/** A list of `options` of which `chosen()` is the index. Where they are too many for a list, the reader types one. */
function chooser(label, options, chosen, choose, isShown = () => true) {
  const isTyped = options.length > MOST_OPTIONS;
  const change = () => {
    const index = isTyped ? options.indexOf(field.value.trim() || options[0]) : field.selectedIndex;
    field.setCustomValidity(index < 0 ? 'The sweep does not try this value.' : '');
    if (!field.reportValidity()) return;
    choose(index);
    update();
  };
  const field = isTyped ? html('input', {change, size: 12}) : html('select', {change}, options.map(text => html('option', {}, text)));
  const node = html('label', {}, label, field);
  updates.push(() => {
    node.hidden = !isShown();
    Object.assign(field, isTyped ? {value: options[chosen()]} : {selectedIndex: chosen()});
  });
  return node;
}

function chartControls() {
  const downs = [undefined, ...varying];
  const turn = (across, down) => Object.assign(view, {across, down});
  const chooseAcross = index => turn(varying[index], view.down === varying[index] ? view.across : view.down);
  const chooseDown = index => turn(view.across === downs[index] ? view.down ?? varying.find(axis => axis !== view.across) : view.across, downs[index]);
  return html('div', {class: 'controls'},
      chooser('Figure', FIGURES.map(figure => figure.label), () => FIGURES.indexOf(view.figure), index => view.figure = FIGURES[index]),
      varying.length > 1 && [
        chooser('Across', varying.map(axis => axis.name), () => varying.indexOf(view.across), chooseAcross),
        chooser('Down', downs.map(axis => axis?.name ?? 'nothing'), () => downs.indexOf(view.down), chooseDown),
        chooser('Cells', ['colours only', 'with values'], () => Number(view.written), index => view.written = index === 1,
            () => view.down && mapCells() <= MOST_WRITTEN_CELLS),
        varying.map(axis => chooser(axis.name, axis.values, () => view.held.get(axis) ?? 0, index => view.held.set(axis, index),
            () => heldAxes().includes(axis))),
      ]);
}

function baselineControls() {
  const choose = axis => index => {
    if (index === 0) baseline.delete(axis);
    else baseline.set(axis, index - 1);
    compareRows();
    table.refresh();
  };
  const words = html('p', {class: 'note comparison'});
  updates.push(() => words.replaceChildren(html('span', {}, comparisonInWords(),
      data.summary && ' The summary keeps its own baseline, which --baseline sets.')));
  return [html('div', {class: 'controls'}, axes.filter(axis => varying.includes(axis) || baseline.has(axis)).map(axis =>
    chooser(`Baseline's ${axis.name}`, ['not chosen', ...axis.values], () => (baseline.get(axis) ?? -1) + 1, choose(axis)))), words];
}

const table = new Table({
  title: document.title,
  rows: [...rows.values()],
  columns: [...varying.map(axisColumn), ...FIGURES.map(({key, label, format}) => columnOf(key, label, format)),
            ...hasEstimates ? [columnOf('estimate_limiter', 'limiter')] : [], remarkColumn],
  classOf: row => row.status ? 'failed' : row.best && 'best',
  shortcuts: () => ['best', 'incomplete', ...new Set(data.failures.map(failure => failure.status))]
      .map(mark => [mark, table.rows.filter(row => row[mark] || row.status === mark).length])
      .filter(([, number]) => number > 0).map(([mark, number]) => [`${grouped(number)} ${mark}`, `remark=${mark}`]),
});

const summaryView = data.summary && new SummaryView(data.summary);
const tables = [table, ...summaryView?.tables ?? []];
filled(main, {}, [
  html('h1', {}, document.title),
  html('p', {class: 'note'}, fixedValues && `${fixedValues}. `, data.tally),
  changesNote(),
  warnings.map(warning => html('p', {class: 'warning', role: 'alert'}, warning)),
  summaryView?.node,
  data.notes.length > 0 && html('section', {id: 'notes'}, html('h2', {}, 'Notes on the estimates of some or all rows'),
      data.notes.map(note => html('p', {}, note))),
  html('section', {id: 'charts'}, html('h2', {}, 'Point by point'), chartControls(), baselineControls(), maps, plots),
  html('section', {id: 'rows'}, html('h2', {}, 'Rows'), baselineControls(), table.node),
]);

function drawAll() {
  summaryView?.draw();
  update();
  tables.forEach(one => one.draw());
}
tables.forEach(one => one.refresh());
drawAll();
whenLookChanges(drawAll);

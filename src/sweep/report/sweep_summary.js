
// The verdict over all workloads. A design has the figures of `--summary`, a `name`, a `remark`, its first `point`,
// the mean of each of the `groups`, and `speed_ups`: a pair of point and speed-up for each workload.

const MOST_NAMED_DESIGNS = 12;
const MOST_STRIPS = 12;

const times = value => `${grouped(value, 2)}×`;

function summaryTables(designs, names, groups) {
  const classOf = design => design.workloads === 0 && design.error ? 'failed' : design.pareto && 'best';
  const remark = design => [design.remark, design.error].filter(Boolean).join(': ');
  const tally = key => ({key, label: key, format: grouped, value: design => design.workloads > 0 ? design[key] : null});
  const figures = new Table({title: 'Summary', rows: designs, classOf, columns: [
    ...names, columnOf('geomean_speedup', 'speed-up', times), columnOf('worst_speedup', 'worst', times, design => design.worst_workload),
    columnOf('best_speedup', 'best', times, design => design.best_workload), tally('slower'), tally('faster'),
    columnOf('energy_ratio', 'energy', times), columnOf('area_ratio', 'area', times),
    columnOf('area_mm2', 'mm²', area => grouped(area, 3)),
    {key: 'worst_workload', label: 'worst on', value: design => design.slower > 0 ? design.worst_workload : null},
    {key: 'remark', label: 'remark', value: remark},
  ]});
  const means = groups.map((group, index) => ({key: `group.${group}`, label: group, format: times, value: design => design.groups[index]}));
  return groups.length < 2 ? [figures] :
      [figures, new Table({title: 'Speed-up by group', rows: designs, classOf: design => design.pareto && 'best', columns: [...names, ...means]})];
}

/** The ends of an axis that covers `values` with a margin. */
function withMargin(values) {
  const [least, most] = extent(values);
  const margin = Math.max((most - least) * 0.08, most * 0.01) || 1;
  return [Math.max(least - margin, 0), most + margin];
}

/** Puts each name on the first side of its dot where it covers no dot and no other name, or leaves it out. */
function placedNames(spots, named, [left, top, right, bottom]) {
  const taken = spots.map(({x, y}) => [x - 5, y - 5, x + 5, y + 5]);
  const isFree = box => box[0] >= left && box[1] >= top && box[2] <= right && box[3] <= bottom &&
      taken.every(other => box[2] < other[0] || box[0] > other[2] || box[3] < other[1] || box[1] > other[3]);
  const labels = shortened(named.map(spot => spot.name), (right - left) / 2);
  return named.map(({x, y}, index) => {
    const width = textWidth(labels[index]);
    const box = [[9, -17], [9, 3], [-9 - width, -17], [-9 - width, 3]]
        .map(([dx, dy]) => [x + dx, y + dy, x + dx + width, y + dy + 14]).find(isFree);
    if (!box) return null;
    taken.push(box);
    return svg('text', {class: 'name', x: box[0], y: box[3] - 3}, labels[index]);
  });
}

/** Designs that would cover each other share a dot, which stands where the most notable of them does. */
function sharedSpots(designs, xOf, yOf) {
  const spots = [];
  const byPixel = new Map();
  const notability = design => 2 * design.baseline + design.pareto;
  for (const design of [...designs].sort((one, other) => notability(other) - notability(one))) {
    const [x, y] = [xOf(design.area_mm2), yOf(design.geomean_speedup)];
    const key = `${Math.round(x / 3)} ${Math.round(y / 3)}`;
    if (!byPixel.has(key)) spots.push(byPixel.set(key, {x, y, designs: []}).get(key));
    byPixel.get(key).designs.push(design);
  }
  const nameOf = ([first, ...others]) =>
    others.length > 1 ? `${first.label} & ${grouped(others.length)} more` : [first, ...others].map(design => design.label).join(' & ');
  return spots.map(spot => ({...spot, name: nameOf(spot.designs)}));
}

function speedAgainstArea(designs, width) {
  const [top, bottom, right] = [10, 308, width - 20];
  const [areas, speeds] = [withMargin(designs.map(design => design.area_mm2)), withMargin([1, ...designs.map(design => design.geomean_speedup)])];
  const scale = labelledTicks(...speeds, 7);
  const left = 30 + widest(scale.map(([, label]) => label));
  const xOf = area => left + (right - left) * (area - areas[0]) / (areas[1] - areas[0]);
  const yOf = speed => bottom - (bottom - top) * (speed - speeds[0]) / (speeds[1] - speeds[0]);
  const spots = sharedSpots(designs, xOf, yOf);
  const isAny = (spot, mark) => spot.designs.some(design => design[mark]);
  const named = spots.filter(spot => spots.length <= MOST_NAMED_DESIGNS || isAny(spot, 'pareto') || isAny(spot, 'baseline'));
  const colourOf = spot => isAny(spot, 'pareto') ? 'var(--good)' : isAny(spot, 'missing') ? 'var(--orange)' : 'var(--grey)';
  const dot = (x, y, fill, isBaseline) => svg('circle', {class: isBaseline && 'origin', cx: tenths(x), cy: tenths(y), r: 5, fill});
  const byArea = [...spots].sort((one, other) => one.x - other.x);
  const front = designs.filter(design => design.pareto).sort((one, other) => one.area_mm2 - other.area_mm2)
      .map((design, index) => `${index === 0 ? 'M' : 'H'}${xOf(design.area_mm2)}${index === 0 ? ' ' : 'V'}${yOf(design.geomean_speedup)}`);
  const drawing = chartSvg('pareto', 'Speed against area', width, bottom + 44,
      rules(scale, yOf, left, right),
      labelledTicks(...areas, (right - left) / 64).map(([area, label]) => [
        svg('path', {class: 'tick', d: `M${xOf(area)} ${bottom}v4`}), svg('text', {x: xOf(area), y: bottom + 17, 'text-anchor': 'middle'}, label)]),
      svg('line', {class: 'level', x1: left, x2: right, y1: yOf(1), y2: yOf(1)}),
      svg('path', {class: 'series', stroke: 'var(--sky)', d: front.join('')}),
      [...spots].reverse().map(spot => dot(spot.x, spot.y, colourOf(spot), isAny(spot, 'baseline'))),
      placedNames(spots, named.slice(0, 4 * MOST_NAMED_DESIGNS), [left, 0, width, bottom]),
      bottomTitle('area in mm²', (left + right) / 2, width, bottom + 38), sideTitle('speed-up, geometric mean', (top + bottom) / 2, bottom));
  const tipOf = ({designs: own}) => [
    ...own.slice(0, 8).map(design => `${design.name}: ${times(design.geomean_speedup)} in ${grouped(design.area_mm2, 3)} mm²`),
    ...own.length > 8 ? [`and ${grouped(own.length - 8)} more`] : []].join('\n');
  tipsOnGrid(drawing, {size: () => [byArea.length, 1], cellAt: (x, y) => [nearest(byArea, spot => Math.hypot(spot.x - x, spot.y - y)), 0],
                       spot: index => ({...byArea[index], text: tipOf(byArea[index])})});
  return [html('div', {class: 'scroll'}, drawing), legend([
    [dot(0, 0, 'var(--good)'), 'on the Pareto front'], [dot(0, 0, 'var(--grey)'), 'behind it'], [dot(0, 0, 'none', true), 'baseline'],
    ...designs.some(design => design.missing > 0) ? [[dot(0, 0, 'var(--orange)'), 'ran fewer workloads']] : []])];
}

/** A strip of dots under each design's name, one for each workload, on a scale of powers of two. */
function workloadStrips(designs, nameOf, width) {
  const pitch = clamp(308 / designs.length, 40, 77);
  const bottom = pitch * designs.length;
  const [least, most] = extent(designs.flatMap(design => [design.worst_speedup, design.best_speedup]));
  const [low, high] = [Math.floor(Math.log2(Math.min(least, 0.9))), Math.ceil(Math.log2(Math.max(most, 1.1)))];
  const labelOf = power => power < 0 ? `1/${grouped(2 ** -power)}` : grouped(2 ** power);
  const room = widest([low, high].map(labelOf)) + 12;
  const [left, right] = [room / 2, width - room / 2];
  const xOf = value => left + (right - left) * (Math.log2(value) - low) / (high - low);
  const scale = ticks(low, high, (right - left) / room, 1).map(power => [
    svg('line', {class: power === 0 ? 'level' : 'rule', x1: xOf(2 ** power), x2: xOf(2 ** power), y1: 0, y2: bottom}),
    svg('text', {x: xOf(2 ** power), y: bottom + 17, 'text-anchor': 'middle'}, labelOf(power))]);
  const kinds = [['var(--bad)', 'slower'], ['var(--grey)', `within ${grouped(100 * (data.tie - 1))}%`], ['var(--good)', 'faster']];
  const kindOf = value => kinds[(value >= 1 / data.tie) + (value > data.tie)];
  const [reach, middleOf] = [(pitch - 22) / 2, row => (row + 0.5) * pitch + 7];
  // The golden ratio spreads equal values evenly over the strip's height.
  const dots = designs.map((design, row) => design.speed_ups
      .map(([point, value], index) => ({point, value, x: xOf(value), y: middleOf(row) + (2 * (index * 0.618 % 1) - 1) * reach}))
      .sort((one, other) => one.value - other.value));
  const labels = shortened(designs.map(design => design.label), width - left - 8);
  const strips = designs.map((design, row) => [
    kinds.map(kind => marks(dots[row].filter(dot => kindOf(dot.value) === kind).map(({x, y}) => [x, y]), SHAPES.circle, {class: 'dots', fill: kind[0]})),
    svg('path', {class: 'mean', d: `M${xOf(design.geomean_speedup)} ${middleOf(row) - reach - 2}v${2 * reach + 4}`}),
    svg('path', {class: 'rule', d: `M${left} ${row * pitch + 0.5}H${right}`}),
    svg('text', {class: 'name', x: left + 4, y: row * pitch + 14}, labels[row]),
  ]);
  const drawing = chartSvg('strips', 'Speed-up of each workload', width, bottom + 44, scale, strips, bottomTitle('speed-up', width / 2, width, bottom + 38));
  tipsOnGrid(drawing, {
    size: () => [Math.max(...dots.map(own => own.length)), dots.length],
    cellAt: (x, y) => {
      const row = Math.floor(y / pitch);
      return row in dots && [nearest(dots[row], dot => Math.hypot(dot.x - x, dot.y - y)), row];
    },
    spot: (column, row) => {
      const dot = dots[row][column] ?? dots[row].at(-1);
      return {...dot, text: `${designs[row].name} on ${nameOf(dot.point)}: ${times(dot.value)}`};
    },
  });
  return [html('div', {class: 'scroll'}, drawing), legend([...kinds, [svg('path', {class: 'mean', d: 'M0-6v12'}), 'geometric mean']])];
}

class SummaryView {
  constructor(summary) {
    const own = summary.axes.map(index => axes[index]);
    // In a chart, a design of several axes goes by its values alone.
    const labelOf = design => own.length > 1 ? own.map(axis => valueAt(axis, design.point)).join(', ') : design.name;
    this.summary = summary;
    this.others = varying.filter(axis => !own.includes(axis));
    this.naming = own.length > 1 ? `A design is named by its ${own.map(axis => axis.name).join(', ')}.` : '';
    this.designs = summary.designs.map(design => ({...design, label: labelOf(design)}));
    this.names = own.length > 0 ? own.map(axisColumn) : [columnOf('name', 'design')];
    this.tables = summaryTables(this.designs, this.names, summary.groups);
    this.panels = html('div', {class: 'panels'});
    this.node = html('section', {id: 'summary'}, html('h2', {}, summary.heading), this.panels,
        this.naming && html('p', {class: 'note'}, this.naming),
        this.tables.map((table, index) => [index > 0 && html('h3', {}, 'Speed-up by group'), table.node]),
        summary.notes.map(note => html('p', {class: 'note'}, note)));
  }

  draw() {
    const {summary, names, others} = this;
    const ranked = this.designs.filter(design => design.workloads > 0);
    const priced = ranked.filter(design => design.area_mm2 !== null);
    const rivals = ranked.filter(design => !design.baseline);
    const shown = rivals.slice(0, MOST_STRIPS);
    const width = halfWidth(this.panels);
    const note = savedNote([`${summary.heading}.`, this.naming, ...summary.notes]);
    const workloadAt = point => nameAt(others, point) || inputs.values[0];
    const areaColumns = [...names, ...['area_mm2', 'geomean_speedup', 'pareto', 'baseline', 'missing', 'incomplete'].map(key => columnOf(key))];
    const stripColumns = [...names, ...others.map(axisColumn), columnOf('speed_up')];
    fillPanels(this.panels, width, [
      priced.length > 0 && savable({title: 'Speed against area', note, table: () => csvTable(areaColumns, priced)}, speedAgainstArea(priced, width)),
      shown.length > 0 && savable({
        title: `Speed-up of each workload${rivals.length > shown.length ? `, fastest ${shown.length} designs` : ''}`, note,
        table: () => csvTable(stripColumns, shown.flatMap(design => design.speed_ups.map(([point, value]) => ({point, speed_up: value})))),
      }, workloadStrips(shown, workloadAt, width)),
    ]);
  }
}

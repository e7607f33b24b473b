
// Line plots and heat maps. Each gives a drawing and its legend, for a plane of {across, down, names, cells, tipOf}:
// `cells[row][column]` is {value, row}, with the value null where there is no result, and `names` names each row.
// A figure is {label, format, brief, neutral, isCount, lessIsBetter}, where `neutral` is the value of no change, if any.

const LINE_COLOURS = ['blue', 'vermilion', 'green', 'orange', 'purple', 'sky', 'grey'].map(name => `var(--${name})`);
const LINE_SHAPES = [SHAPES.circle, SHAPES.square, SHAPES.triangle, SHAPES.diamond, SHAPES.wedge];
const MOST_LINES = 24;

const isMissing = cell => cell.value === null;
const isIncomplete = cell => cell.row.incomplete;

/** Rows with equal values throughout become one line, which has all their names. */
function distinctLines({names, cells}) {
  const lines = new Map();
  cells.forEach((own, row) => {
    const key = own.map(cell => `${cell.value}${isIncomplete(cell) ? '!' : ''}`).join();
    (lines.get(key) ?? lines.set(key, {cells: own, rows: []}).get(key)).rows.push(row);
  });
  return Array.from(lines.values(), (line, index) => ({
    ...line,
    name: line.rows.map(row => names[row]).join(', ') + (line.rows.length > 1 ? ' (equal)' : ''),
    colour: LINE_COLOURS[index % LINE_COLOURS.length],
    shape: LINE_SHAPES[index % LINE_SHAPES.length],
    dashes: [null, '7 4', '2 3', '9 3 2 3'][Math.floor(index / LINE_COLOURS.length)],
  }));
}

/** A path through places, with a gap at each null. Of the places in one pixel's width it keeps the highest and lowest. */
function pathThrough(places) {
  const runs = [[]];
  for (const place of places) {
    const run = runs.at(-1);
    if (!place) runs.push([]);
    else if (run.length > 0 && Math.floor(run.at(-1).x) === Math.floor(place[0])) run.at(-1).ys.push(place[1]);
    else run.push({x: place[0], ys: [place[1]]});
  }
  const corners = ({x, ys}) => [...new Set([ys[0], ...extent(ys), ys.at(-1)])].map(y => `${tenths(x)} ${tenths(y)}`);
  return [...new Set(runs.filter(run => run.length > 0).map(run => `M${run.flatMap(corners).join('L')}`))].join('');
}

/** Whether one line covers another, all the way between two values or at a point that stands alone. */
function someCover(lines, yOf) {
  const isNear = (one, other) => one && !isMissing(one) && !isMissing(other) && Math.abs(yOf(one.value) - yOf(other.value)) < 3;
  const covers = (one, other) => one.some((cell, column) => isNear(cell, other[column]) &&
      (isNear(one[column + 1], other[column + 1]) || [one[column - 1], one[column + 1]].every(next => !next || isMissing(next))));
  return lines.some((line, index) => lines.slice(index + 1).some(other => covers(line.cells, other.cells)));
}

/**
 * Gives each line's shift in pixels, and whether it has a marker at a column. Where lines cover each other, as many
 * markers as fit stand side by side at each value, and the others take turns.
 */
function markerTurns(count, pitch, doCover) {
  if (!doCover && pitch >= 5) return {shift: () => 0, isMarked: () => true};
  const abreast = clamp(Math.floor(pitch / 10), 1, count);
  const stride = pitch >= 10 ? 1 : Math.ceil(14 / pitch);
  const period = stride * Math.ceil(count / abreast);
  return {
    shift: line => 7 * (line % abreast - (abreast - 1) / 2),
    isMarked: (line, column) => count > 1 && column % period === stride * Math.floor(line / abreast),
  };
}

function linePlot(plane, figure, width) {
  const [top, bottom, laneHeight] = [10, width < 500 ? 220 : 280, 9];
  const lines = distinctLines(plane);
  const most = Math.max(extent(plane.cells.flat().map(cell => cell.value))[1], figure.neutral ?? 0) || 1;
  const step = ticks(0, most, 5, figure.isCount ? 1 : 0)[1] ?? 1;
  const ceiling = Math.ceil(most / step) * step;
  const scale = labelledTicks(0, ceiling + step / 2, 10, step * 0.99);
  const axis = bottomAxis(plane.across, 30 + widest(scale.map(([, label]) => label)), width, room => room / plane.across.values.length);
  const yOf = value => bottom - (bottom - top) * value / ceiling;
  const turns = markerTurns(lines.length, axis.pitch, someCover(lines, yOf));

  // Below the plot, each line that lacks a result or has an incomplete one gets a lane for their marks.
  const flawed = lines.filter(line => line.cells.some(cell => isMissing(cell) || isIncomplete(cell)));
  const laneOf = line => bottom + (flawed.indexOf(line) + 1) * laneHeight;
  const foot = bottom + (flawed.length > 0 ? (flawed.length + 0.7) * laneHeight : 0);
  const xOf = (index, column) => axis.left + (column + 0.5) * axis.pitch + turns.shift(index);
  const paint = ({colour}) => ({class: 'marker', fill: colour, stroke: colour});
  const stroke = line => ({class: 'series', stroke: line.colour, 'stroke-dasharray': line.dashes});
  const drawn = lines.map((line, index) => {
    const places = line.cells.map((cell, column) => !isMissing(cell) && [xOf(index, column), yOf(cell.value)]);
    const isAlone = column => !places[column - 1] && !places[column + 1];
    const lane = (test, shape, kind) => marks(line.cells.flatMap((cell, column) => test(cell) ? [[xOf(index, column), laneOf(line)]] : []),
        shape, {class: kind, stroke: line.colour});
    return {
      path: svg('path', {...stroke(line), d: pathThrough(places)}),
      marks: [marks(places.filter((place, column) => place && (isAlone(column) || turns.isMarked(index, column))), line.shape, paint(line)),
              lane(isMissing, SHAPES.cross, 'missing'), lane(isIncomplete, SHAPES.caret, 'incomplete')],
    };
  });
  const [right, height] = [width - axis.right, foot + axis.height + 18];
  const drawing = chartSvg('line-plot', `Line plot of ${figure.label}`, width, height,
      rules(scale, yOf, axis.left, right),
      figure.neutral && svg('line', {class: 'level', x1: axis.left, x2: right, y1: yOf(figure.neutral), y2: yOf(figure.neutral)}),
      drawn.map(one => one.path), drawn.map(one => one.marks), axis.draw(plane.across.values, foot),
      bottomTitle(plane.across.name, (axis.left + right) / 2, width, height - 5), sideTitle(figure.label, (top + bottom) / 2, height - 18));

  const placeOf = (column, row) => {
    const [index, cell] = [lines.findIndex(line => line.rows.includes(row)), plane.cells[row][column]];
    return {x: xOf(index, column), y: isMissing(cell) ? laneOf(lines[index]) : yOf(cell.value)};
  };
  const cellAt = (x, y) => {
    const column = Math.floor((x - axis.left) / axis.pitch);
    const distance = place => Math.hypot(place.x - x, place.y - y);
    return column in plane.across.values && [column, nearest(plane.cells, (_, row) => distance(placeOf(column, row)))];
  };
  const swatch = line => [svg('path', {...stroke(line), d: 'M-12 0h24'}), marks([[0, 0]], line.shape, paint(line))];
  return [withTips(drawing, plane, cellAt, placeOf),
          legend([...plane.names.length > 1 ? lines.map(line => [swatch(line), line.name]) : [], ...flawKeys(plane)])];
}

function withTips(drawing, plane, cellAt, placeOf) {
  return html('div', {class: 'scroll'}, tipsOnGrid(drawing, {
    size: () => [plane.across.values.length, plane.cells.length],
    cellAt,
    spot: (column, row) => ({...placeOf(column, row), text: plane.tipOf(plane.cells[row][column])}),
  }));
}

/** The legend's entry for a mark, if any cell has it. */
function keyFor(plane, test, shape, kind, label) {
  return plane.cells.some(own => own.some(test)) ? [[marks([[0, 0]], shape, {class: `${kind} inked`}), label]] : [];
}

function flawKeys(plane) {
  return [...keyFor(plane, isMissing, SHAPES.cross, 'missing', 'no result'),
          ...keyFor(plane, isIncomplete, SHAPES.caret, 'incomplete', 'incomplete: shared traffic is left out')];
}

/** Gives a value's colour. A ratio is shaded by its logarithm on both sides of neutral, anything else from 0. */
function shading(figure, [low, high]) {
  const reach = Math.max(...[low || 1, high || 1, 1.25].map(value => Math.abs(Math.log(value))));
  return value => {
    if (value === null) return 'var(--card)';
    const share = figure.neutral ? clamp(Math.log(value) / reach, -1, 1) : (figure.lessIsBetter ? -1 : 1) * value / (high || 1);
    // The deepest shade still lets the text on it be read.
    return `color-mix(in srgb, var(${share < 0 ? '--bad' : '--good'}) ${2 * Math.round(Math.abs(share) * 35)}%, var(--tile))`;
  };
}

/** Rectangles in units of cells. Cells of one colour share a path, so that a large map stays quick. */
function tiles(cells, shade, transform) {
  const paths = new Map();
  cells.forEach((own, row) => {
    const colours = own.map(cell => shade(cell.value));
    for (let start = 0, end = 0; start < own.length; start = end) {
      while (colours[end] === colours[start]) end++;
      paths.set(colours[start], `${paths.get(colours[start]) ?? ''}M${start} ${row}H${end}v1H${start}z`);
    }
  });
  return svg('g', {class: 'tiles', transform}, Array.from(paths, ([colour, d]) => svg('path', {d, style: `fill: ${colour}`})));
}

const frame = (width, height) => `m${tenths(-width / 2)} ${tenths(-height / 2)}h${tenths(width)}v${tenths(height)}h${tenths(-width)}z`;

/** The marks on cells of a size. Those on cells too small for them keep a size that can be seen. */
function cellMarks(cells, centreOf, width, height, written) {
  const where = (test, dx = 0, dy = 0) => cells.flatMap((own, row) => own.flatMap((cell, column) =>
    test(cell) ? [[centreOf(column, row).x + dx, centreOf(column, row).y + dy]] : []));
  const grain = Math.min(width, height) < 7 ? 8 : 2;
  const framed = inset => frame(Math.max(width - inset, 5), Math.max(height - inset, 5));
  return [
    marks(where(isMissing), SHAPES.cross, {class: 'missing inked'}, grain),
    marks(where(isIncomplete, written ? width / 2 - 7 : 0, written ? 8 - height / 2 : 0), SHAPES.caret, {class: 'incomplete inked'}, grain),
    marks(where(cell => cell.row.best), framed(3), {class: 'best inked', 'stroke-width': Math.min(width, height) < 14 ? 1 : 2}, grain),
    [false, true].map(isBest => marks(where(cell => cell.row.baseline && cell.row.best === isBest), framed(isBest ? 8 : 3),
        {class: 'baseline inked'}, grain)),
  ];
}

/** With `written`, each cell shows its value, and columns that do not fit go on in a further band below. */
function heatMap(plane, figure, width, range, written) {
  const {across, down, cells} = plane;
  const [columns, shade] = [across.values.length, shading(figure, range)];
  const texts = written ? cells.flat().map(cell => isMissing(cell) ? '' : figure.brief(cell.value)) : [];
  const cellHeight = written ? clamp(Math.floor(300 / cells.length), 20, 40) : Math.min(480 / cells.length, 34);
  const labels = thinned(down.values, cellHeight, 15, Math.min(200, width / 3));
  const spare = cells.some(own => own.some(isIncomplete)) ? 20 : 6;
  const narrowest = written ? Math.max(widest(texts, '10px') + spare, 20) : 0;
  const bandOf = room => Math.ceil(columns / Math.ceil(columns / clamp(Math.floor(room / narrowest), 1, columns)));
  let band = columns;
  const axis = bottomAxis(across, 30 + widest(labels.map(([, label]) => label)), width,
      room => Math.min(room / (band = bandOf(room)), Math.max(80, narrowest)));
  const mapHeight = cellHeight * cells.length;
  const bandHeight = mapHeight + axis.height + 6;
  const top = Math.max(6, Math.min(textWidth(down.name), 200) + 8 - bandHeight);
  const centreOf = (column, row) =>
    ({x: axis.left + (column % band + 0.5) * axis.pitch, y: top + Math.floor(column / band) * bandHeight + (row + 0.5) * cellHeight});

  const bands = Array.from({length: Math.ceil(columns / band)}, (_, index) => {
    const [y, cut] = [top + index * bandHeight, list => list.slice(index * band, (index + 1) * band)];
    const count = cut(across.values).length;
    const gaps = written && [...cut(across.values).map((_, column) => `M${tenths(axis.left + column * axis.pitch)} ${y}v${mapHeight}`),
                             ...cells.map((_, row) => `M${axis.left} ${y + row * cellHeight}h${count * axis.pitch}`)];
    return [
      tiles(cells.map(cut), shade, `translate(${axis.left} ${y}) scale(${axis.pitch} ${cellHeight})`),
      gaps && svg('path', {class: 'gaps', d: gaps.join('')}),
      labels.map(([row, label]) => svg('text', {x: axis.left - 8, y: centreOf(index * band, row).y + 4, 'text-anchor': 'end'}, label)),
      axis.draw(cut(across.values), y + mapHeight),
    ];
  });
  const kind = widest(texts) + spare + 4 <= axis.pitch ? 'value' : 'value small';
  const values = texts.map((text, index) => {
    const {x, y} = centreOf(index % columns, Math.floor(index / columns));
    return text && svg('text', {class: kind, x: tenths(x), y: y + 4}, text);
  });
  const [right, height] = [axis.left + band * axis.pitch, top + bands.length * bandHeight + 12];
  const whole = Math.min(width, Math.max(right + axis.right, textWidth(across.name) + 8));
  const drawing = chartSvg('heat-map', `Heat map of ${figure.label}`, whole, height,
      bands, values, cellMarks(cells, centreOf, axis.pitch, cellHeight, written),
      bottomTitle(across.name, (axis.left + right) / 2, whole, height - 5),
      sideTitle(down.name, top + ((bands.length - 1) * bandHeight + mapHeight) / 2, height - 18));
  const cellAt = (x, y) => x >= axis.left && x < right && y >= top &&
      [Math.floor((y - top) / bandHeight) * band + Math.floor((x - axis.left) / axis.pitch), Math.floor((y - top) % bandHeight / cellHeight)];

  return [withTips(drawing, plane, cellAt, centreOf), legend([
    ...shadeKeys(figure, range), ...keyFor(plane, cell => cell.row.best, frame(14, 10), 'best', 'best: the least time'),
    ...keyFor(plane, cell => cell.row.baseline, frame(14, 10), 'baseline', 'baseline'), ...flawKeys(plane)])];
}

/** The colours of the ends of `range`, and of neutral or the middle between them. */
function shadeKeys(figure, range) {
  const [low, high] = range;
  const values = low > high ? [] : [low, clamp(figure.neutral ?? (low + high) / 2, low, high), high];
  return Array.from(new Map(values.map(value => [figure.format(value), value])), ([label, value]) => [shading(figure, range)(value), label]);
}

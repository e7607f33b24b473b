
// The sweep's grid and rows, and their comparison with the baseline that the reader chooses.

const axes = data.axes;
axes.reduceRight((stride, axis) => {
  const numeric = !axis.has_names && axis.values.every(value => Number.isFinite(Number(value)) && String(Number(value)) === value);
  Object.assign(axis, {stride, numeric});
  return stride * axis.values.length;
}, 1);
const [inputs] = axes;
const varying = axes.filter(axis => axis.values.length > 1);

const positionAt = (axis, point) => Math.floor(point / axis.stride) % axis.values.length;
const valueAt = (axis, point) => axis.values[positionAt(axis, point)];
/** Such as `ada` or `PAD=1`. */
const nameOn = (axis, value) => axis.has_names ? value : `${axis.name}=${value}`;
const nameAt = (some, point) => some.map(axis => nameOn(axis, valueAt(axis, point))).join(', ');

/** A column of a table, as sweep_table.js describes them, for rows that have a `point`. */
function axisColumn(axis) {
  const value = ({point}) => axis.numeric ? Number(valueAt(axis, point)) : valueAt(axis, point);
  return {key: axis.name, label: axis.name, value, format: axis.numeric && String};
}

/** By the number of the point, in grid order. A row has its figures, or else a `status` and an `error`. */
const rows = new Map([
  ...data.rows.map(([point, incomplete, ...values]) => {
    const row = {point, incomplete};
    data.figures.forEach((name, index) => row[name] = values[index]);
    return row;
  }),
  ...data.failures.flatMap(({status, error, points}) => points.map(point => ({point, status, error}))),
].sort((one, other) => one.point - other.point).map(row => [row.point, row]));

/** The input and the chip, where the sweep has only one. */
const fixedValues = nameAt(axes.filter(axis => axis.has_names && !varying.includes(axis)), 0);
const warnings = [
  data.rows.some(([, incomplete]) => incomplete) &&
      'The rows marked incomplete leave out shared traffic, so their counts are too low. None of them is marked best.',
  ...data.warnings,
].filter(Boolean);

/** What a saved chart must say to be read alone, around its own `sentences`. */
function savedNote(sentences) {
  return [fixedValues && `For ${fixedValues}.`, ...sentences, ...warnings].filter(Boolean).join(' ');
}

/** The baseline's position on each axis on which it is chosen. */
const baseline = new Map(axes.filter(axis => axis.baseline !== null).map(axis => [axis, axis.baseline]));

/** The axes on which a row and its baseline agree. */
const sharedAxes = () => varying.filter(axis => baseline.size === 0 ? axis === inputs : !baseline.has(axis));

/** Gives each row that ran its `speed_up`, `baseline` and `best`, as `Comparison` does for the terminal. */
function compareRows() {
  const [shared, chosen, groups] = [sharedAxes(), [...baseline], new Map()];
  for (const row of rows.values()) {
    if (row.status) continue;
    const key = shared.reduce((sum, axis) => sum + positionAt(axis, row.point) * axis.stride, 0);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(row);
  }
  for (const group of groups.values()) {
    const base = group.find(row => chosen.every(([axis, position]) => positionAt(axis, row.point) === position));
    const [least, most] = extent(group.map(row => row.incomplete ? null : row[data.time]));
    const tied = least * data.best_within;
    for (const row of group) {
      row.speed_up = base && row[data.time] > 0 ? base[data.time] / row[data.time] : null;
      row.baseline = row === base;
      row.best = !row.incomplete && row[data.time] <= tied && most > tied;
    }
  }
}

function comparisonInWords() {
  const chosen = axes.filter(axis => baseline.has(axis)).map(axis => `${axis.name}=${axis.values[baseline.get(axis)]}`);
  const shared = sharedAxes().map(axis => axis.name).join(' and ');
  return `Speed-up is in ${data.time_in_words}, against ${chosen.join(', ') || 'the first row that ran'}` +
      `${shared && `, for each ${shared}`}.`;
}

function remarkOn(row) {
  if (row.status) return row.error ? `${row.status}: ${row.error}` : row.status;
  return ['baseline', 'best', 'incomplete'].filter(mark => row[mark]).join(', ');
}

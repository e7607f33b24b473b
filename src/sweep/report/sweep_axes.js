
// The axes and marks of the sweep's charts. A chart is drawn for the width that it gets, around its measured labels.

function extent(values) {
  return values.reduce(([low, high], value) => value === null ? [low, high] : [Math.min(low, value), Math.max(high, value)],
      [Infinity, -Infinity]);
}

const widest = (labels, font) => labels.reduce((most, label) => Math.max(most, textWidth(label, font)), 0);
const tenths = pixels => Math.round(10 * pixels) / 10;

/** Cuts the labels that are wider than `room` in the middle, at the start or at the end, whichever keeps most apart. */
function shortened(labels, room) {
  const cut = (label, headShare) => {
    if (textWidth(label) <= room) return label;
    const letters = [...label];
    for (let kept = Math.min(letters.length, Math.floor(room / 3)); ; kept--) {
      const head = Math.round(kept * headShare);
      const text = `${letters.slice(0, head).join('')}…${letters.slice(letters.length - kept + head).join('')}`;
      if (kept <= 0 || textWidth(text) <= room) return text;
    }
  };
  return [0.3, 0, 1].map(share => labels.map(label => cut(label, share)))
      .reduce((best, other) => new Set(other).size > new Set(best).size ? other : best);
}

/** Pairs of position and label, at a round step that gives each label `room` where values are `pitch` apart. */
function thinned(values, pitch, room, longest) {
  const every = ticks(0, 10 * room / pitch, 10, 1)[1] ?? 1;
  const positions = Array.from({length: Math.ceil(values.length / every)}, (_, index) => index * every);
  return shortened(positions.map(position => values[position]), longest).map((label, index) => [positions[index], label]);
}

/** The name of an axis, centred on `middle` as far as `length` allows. */
function axisTitle(text, middle, length, place) {
  const [label] = shortened([text], length - 8);
  const half = textWidth(label) / 2 + 4;
  return svg('text', {class: 'title', 'text-anchor': 'middle', transform: place(clamp(middle, half, length - half))}, label);
}
const bottomTitle = (text, middle, width, y) => axisTitle(text, middle, width, x => `translate(${x} ${y})`);
const sideTitle = (text, middle, height) => axisTitle(text, middle, height, y => `translate(12 ${y}) rotate(-90)`);

/**
 * Lays out an axis of values at equal distances, from at least `left` to at most `width`. `pitchFor(room)` gives
 * that distance. Labels that would touch thin out if they are numbers, and lean first if they are not.
 */
function bottomAxis(axis, left, width, pitchFor) {
  const longest = Math.min(170, width / 3);
  const sample = axis.numeric ? [axis.values.reduce((most, value) => value.length > most.length ? value : most)] : axis.values;
  const labelWidth = widest(sample);
  const leans = (!axis.numeric || labelWidth > 60) && pitchFor(width - left - 8) < labelWidth + 6;
  const slant = Math.min(labelWidth, longest) * Math.SQRT1_2;
  if (leans) left = Math.max(left, slant + 6);
  const right = axis.numeric && !leans ? Math.max(8, (labelWidth - pitchFor(width - left - 8)) / 2 + 2) : 8;
  const pitch = pitchFor(width - left - right);
  const draw = (values, top) => thinned(values, pitch, leans ? 17 : labelWidth + 6, leans ? longest : Infinity).map(([position, label]) => {
    const x = tenths(left + (position + 0.5) * pitch);
    return [svg('path', {class: 'tick', d: `M${x} ${top}v4`}), svg('text', {
      'text-anchor': leans ? 'end' : 'middle', transform: leans ? `translate(${x + 3} ${top + 12}) rotate(-45)` : `translate(${x} ${top + 17})`,
    }, label)];
  });
  return {left, right, pitch, draw, height: leans ? slant + 20 : 24};
}

/** Pairs of a round value and its label, which has as many decimals as their step needs. */
function labelledTicks(low, high, count, finest = 0) {
  const values = ticks(low, high, count, finest);
  const decimals = clamp(Math.ceil(-Math.log10(values[1] - values[0] || high - low) - 1e-6), 0, 20);
  return values.map(value => [value, grouped(Math.abs(value), decimals)]);
}

/** The rules and labels of an upright axis. */
function rules(scale, yOf, left, right) {
  return scale.map(([value, label]) => [
    svg('line', {class: 'rule', x1: left, x2: right, y1: yOf(value), y2: yOf(value)}),
    svg('text', {x: left - 8, y: yOf(value) + 4, 'text-anchor': 'end'}, label),
  ]);
}

/** Outlines that start from their centre. */
const SHAPES = {
  circle: 'm-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z',
  square: 'm-3-3h6v6h-6z',
  triangle: 'm0-4l4 7h-8z',
  diamond: 'm0-4l4 4l-4 4l-4-4z',
  wedge: 'm0 4l4-7h-8z',
  cross: 'm-2.5-2.5l5 5m0-5l-5 5',
  caret: 'm-3 2l3-5l3 5',
};

/** One path with `shape` at each of the places [x, y]. Places in one square of `grain` pixels share a mark. */
function marks(places, shape, attributes, grain = 2) {
  const apart = new Map(places.map(([x, y]) => [Math.floor(x / grain) * 1e5 + Math.floor(y / grain), [x, y]]));
  return apart.size > 0 && svg('path', {...attributes, d: Array.from(apart.values(), ([x, y]) => `M${tenths(x)} ${tenths(y)}${shape}`).join('')});
}

/** The index of the item for which `distance` is least. */
function nearest(items, distance) {
  return items.reduce((best, item, index) => distance(item, index) < distance(items[best], best) ? index : best, 0);
}

function chartSvg(kind, label, width, height, ...children) {
  [width, height] = [Math.ceil(width), Math.ceil(height)];
  return svg('svg', {class: kind, width, height, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label}, children);
}

const PANEL_GAP = 32;

/** The width for one of two charts side by side, or for one alone where two do not fit. */
function halfWidth(panels) {
  return panels.clientWidth < 800 ? panels.clientWidth : Math.floor((panels.clientWidth - PANEL_GAP - 1) / 2);
}

function fillPanels(panels, width, figures) {
  panels.style.columnGap = `${PANEL_GAP}px`;
  panels.replaceChildren(...figures.filter(Boolean).map(figure => filled(figure, {style: `width: ${width}px`}, [])));
}

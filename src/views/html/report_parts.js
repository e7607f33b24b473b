
// What the views of the report page share.

const timeline = data.timeline;
const upTo = count => Array.from({length: count}, (_, index) => index);
const share = (part, whole) => (whole === 0 ? 0 : part / whole);
const percent = part => (part > 0 && part < 0.005 ? '<1%' : `${grouped(100 * part)}%`);
/** Leaves out what is empty or false. */
const joined = (separator, ...parts) => parts.filter(Boolean).join(separator);

const STATE_COLOURS = {issuing: 'green', dependency: 'blue', queue_full: 'vermilion', barrier: 'grey', replay: 'purple',
                       lost_arbitration: 'orange', draining: 'sky'};
const STATES = data.states.map(state => ({...state, colour: `var(--${STATE_COLOURS[state.key]})`}));
const PASS_KINDS = [{colour: 'var(--good)', label: 'first wavefront of a phase'}, {colour: 'var(--bad)', label: 'bank conflict'}];
const legendOf = layers => legend(layers.map(({colour, label}) => [colour, label]));

/** `launch 2: gemm<float>`. The only launch of an input needs no number. */
function launchInWords({launch, name}) {
  return joined(': ', (data.kernels.count > 1 || launch !== 1) && `launch ${launch}`, name);
}

const launchAt = cycle => Object.values(data.launches).find(({from, to}) => from <= cycle && cycle < to);
const placeOf = ({file, line}) => (line ? `${file.split('/').pop()}:${line}` : '');
const warpInWords = ({block, warp}) => `warp ${warp} of block ${grouped(block)}`;

/** The cycles from `from` up to `to`. */
function cyclesInWords(from, to) {
  return to - from === 1 ? `cycle ${grouped(from)}` : `cycles ${grouped(from)} to ${grouped(to - 1)}`;
}

/** The options for a page whose timelines start at this cycle, and show single cycles. */
const optionsFrom = cycle => `--from ${cycle} --to ${cycle + 1000}`;

/** A page in a hidden frame has no width yet. */
const widthOf = node => Math.max(240, node.clientWidth);

/** Gives an SVG new contents, at one unit a pixel. */
function redraw(drawing, width, height, ...children) {
  drawing.replaceChildren();
  return filled(drawing, {width, height, viewBox: `0 0 ${width} ${height}`}, children);
}

/** As much of a text as fits. */
function fitted(text, width, font = '11px') {
  if (textWidth(text, font) <= width) return text;
  let letters = [...text].slice(0, Math.max(0, width / 2));
  while (letters.length > 0 && textWidth(`${letters.join('')}…`, font) > width) letters = letters.slice(0, -2);
  return letters.length > 0 ? `${letters.join('')}…` : '';
}

/** The numbers of an axis of cycles on the baseline `y`, and a line from `top` to `bottom` for each. */
function cycleAxis({from, to, xOf, y, top, bottom}) {
  const [left, right] = [xOf(from), xOf(to)];
  const room = textWidth(grouped(to), '11px');
  return ticks(from, to, (right - left) / (room + 40), 1).map(cycle => [
    svg('path', {class: 'rule', d: `M${Math.min(Math.round(xOf(cycle)), right - 1) + 0.5} ${top}V${bottom}`}),
    svg('text', {class: 'axis middle', x: clamp(xOf(cycle), room / 2, right - room / 2), y}, grouped(cycle)),
  ]);
}

/** From triples of label, meaning and action. */
function buttons(...triples) {
  return triples.map(([label, meaning, click]) => html('button', {click, 'aria-label': meaning, title: meaning}, label));
}

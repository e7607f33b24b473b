'use strict';

// What every page shares. Text reaches the document only as text nodes, never as markup.

const data = JSON.parse(document.getElementById('data').textContent);
const main = document.querySelector('main');

/** A function among the attributes listens to the event of that name. Null and false are left out. */
function filled(node, attributes, children) {
  const present = value => value !== null && value !== undefined && value !== false;
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (present(value)) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(present)) {
    // A user's text must not reverse the text around it.
    node.append(typeof child === 'string' ? child.replace(/\p{Bidi_Control}/gu, '?') : child);
  }
  return node;
}

/** `html('button', {class: 'next', click: advance}, 'Next')` */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

const measuringPen = document.createElement('canvas').getContext('2d', {willReadFrequently: true});

/** In pixels, in the typeface of drawings. */
function textWidth(text, font = '12px') {
  measuringPen.font = `${font} Arial, Helvetica, sans-serif`;
  return measuringPen.measureText(text).width;
}

/** `1,234,567`. It rounds as the terminal does: the exact binary value, and a tie to the even digit. */
function grouped(number, decimals = 0) {
  const isTie = Math.abs(number) * 2 ** (decimals + 1) % 2 === 1;
  const digits = number.toFixed(decimals).replace(/[13579]$/, odd => isTie ? odd - 1 : odd);
  return digits.replace(/\d+/, whole => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `1 lane`, `1,024 lanes` */
function counted(number, singular, plural = `${singular}s`) {
  return `${grouped(number)} ${number === 1 ? singular : plural}`;
}

/** Round values from `low` to `high` for an axis: at most `count` steps, none finer than `finest`. */
function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low) / count, finest) || 1;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find(factor => decade * factor >= rough);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, index) => (first + index) * step);
}

/** A row of headline figures, from pairs of value and label. */
function figures(pairs) {
  return html('div', {class: 'figures'},
      pairs.map(([value, label]) => html('div', {}, html('b', {}, value), html('span', {}, label))));
}

/** From pairs of swatch and label. A swatch is a colour, or SVG shapes around the point (0, 0), up to 24 by 14. */
function legend(pairs) {
  const swatch = shape => typeof shape === 'string' ?
      svg('svg', {width: 14, height: 14, viewBox: '-7 -7 14 14'},
          svg('rect', {class: 'swatch', x: -5.5, y: -5.5, width: 11, height: 11, rx: 2, style: `fill: ${shape}`})) :
      svg('svg', {width: 24, height: 14, viewBox: '-12 -7 24 14'}, shape);
  return html('div', {class: 'legend'}, pairs.map(([shape, label]) => html('span', {}, swatch(shape), label)));
}

/** Shows `data.changes`, the sentences that say what `--set` and `-D` changed. Every saved figure repeats them. */
function changesNote() {
  return data.changes?.length > 0 && html('p', {id: 'changes'}, data.changes.join(' '));
}

/** Code with a button that copies it. Where the browser forbids that, the button selects the code. */
function copyable(text) {
  const code = html('code', {}, text);
  const click = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = 'Selected';
    }
  };
  const button = html('button', {click, blur: () => button.textContent = 'Copy', 'aria-live': 'polite'}, 'Copy');
  return html('div', {class: 'copyable'}, code, button);
}

/** Where the columns of a table in a `.scroll` do not fit side by side, its rows wrap, and each cell shows its `data-label`. */
function fitTables(root = main) {
  for (const {parentNode: frame} of root.querySelectorAll('.scroll > table')) {
    frame.classList.remove('wrapped');
    frame.classList.toggle('wrapped', frame.scrollWidth > frame.clientWidth);
  }
}

const isPrinting = () => document.documentElement.classList.contains('printing');

/** Calls `redraw` for a new width of the window, a new theme, and printing, which is always light. */
function whenLookChanges(redraw) {
  let width = innerWidth;
  addEventListener('resize', () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
  matchMedia('screen and (prefers-color-scheme: dark)').addEventListener('change', () => redraw());
  for (const event of ['beforeprint', 'afterprint']) addEventListener(event, () => redraw());
}
addEventListener('beforeprint', () => document.documentElement.classList.add('light', 'printing'));
addEventListener('afterprint', () => document.documentElement.classList.remove('light', 'printing'));
whenLookChanges(fitTables);
// What is drawn below a table can bring a scroll bar, which takes some of its room.
addEventListener('load', () => fitTables());

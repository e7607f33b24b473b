
// Figures that the reader can save: the drawing as an SVG that needs no page around it, and its data as CSV.

/**
 * A `<figure>` of `children`, with buttons that save it. The SVG has the drawings and legends that are among the children
 * at that moment. Several drawings stand below each other, each under its `aria-label`.
 * - `title` heads the saved SVG and names the files. It is a text, or a function that gives one.
 * - `heading` is what the page shows in its place, if that differs, and `controls` stand beside it.
 * - `note`, a text or a function, says in the saved SVG what the figure means and leaves out. `data.warning` follows it.
 * - `table()` gives the data: a row of headings, then rows of numbers, booleans, texts and nulls.
 */
function savable({title, heading = title, controls, note, table}, ...children) {
  const now = value => typeof value === 'function' ? value() : value;
  const saveSvg = () => download(now(title), 'svg', standaloneSvg(figure, now(title), now(note)));
  const figure = html('figure', {},
      html('figcaption', {}, html('h3', {}, now(heading)), controls,
          html('button', {class: 'save-svg', click: saveSvg, 'aria-label': 'Save the figure as SVG'}, '↓ SVG'),
          csvButton(() => now(title), table)),
      children);
  return figure;
}

function csvButton(title, table) {
  const click = () => download(title(), 'csv', table().map(row => `${row.map(csvCell).join(',')}\n`).join(''));
  return html('button', {class: 'save-csv', click, 'aria-label': 'Save the data as CSV'}, '↓ CSV');
}

/** As in the terminal's CSV, text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value) {
  if (typeof value !== 'string') return value ?? '';
  const text = value.replace(/^[=+\-@\t\r]/, "'$&").replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, '?');
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function download(title, extension, text) {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join('-').slice(0, 120) ?? 'figure';
  const type = {svg: 'image/svg+xml', csv: 'text/csv', diff: 'text/x-diff'}[extension];
  const href = URL.createObjectURL(new Blob([text], {type: `${type};charset=utf-8`}));
  html('a', {href, download: `${name}.${extension}`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** The properties that a saved SVG keeps and that children inherit, each with its value where none is given. */
const INHERITED_STYLES = {
  'fill': '#000000', 'fill-opacity': '1', 'stroke': 'none', 'stroke-opacity': '1', 'stroke-width': '1',
  'stroke-dasharray': 'none', 'stroke-linecap': 'butt', 'stroke-linejoin': 'miter', 'shape-rendering': 'auto',
};
const TEXT_STYLES = ['font-family', 'font-size', 'font-weight', 'font-style', 'text-anchor'];

/** `#rrggbb` and an opacity, which every viewer reads, for any colour of CSS. */
const plainColours = new Map([['none', ['none', 1]]]);
function plainColour(colour) {
  if (!plainColours.has(colour)) {
    measuringPen.clearRect(0, 0, 1, 1);
    measuringPen.fillStyle = colour;
    measuringPen.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = measuringPen.getImageData(0, 0, 1, 1).data;
    plainColours.set(colour, [`#${(1 << 24 | red << 16 | green << 8 | blue).toString(16).slice(1)}`, alpha / 255]);
  }
  return plainColours.get(colour);
}

/** A copy of a drawn element with its styles as attributes of SVG 1.1. An `<svg>` becomes a group. */
function styledCopy(node, inherited = INHERITED_STYLES) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const computed = getComputedStyle(node);
  if (computed.display === 'none' || node.tagName === 'title') return null;
  const isText = ['text', 'tspan'].includes(node.tagName);
  const styles = Object.fromEntries([...Object.keys(INHERITED_STYLES), ...isText ? TEXT_STYLES : []]
      .map(name => [name, computed.getPropertyValue(name).replace(/(\d)px/g, '$1')]));
  // Many viewers would paint a text's halo over its letters, so a box behind it takes its place.
  const halo = node.tagName === 'text' && styles.stroke !== 'none' && boxBehind(node, styles.stroke);
  if (isText) styles.stroke = 'none';
  for (const paint of ['fill', 'stroke']) {
    const [colour, opacity] = plainColour(styles[paint]);
    Object.assign(styles, {[paint]: colour, [`${paint}-opacity`]: String(opacity * styles[`${paint}-opacity`])});
  }
  const isShape = ({name}) => !(name in styles) && !/^(class|style|id|tabindex|role|dominant-baseline|aria-.*|data-.*)$/.test(name);
  const shape = node.tagName === 'svg' ? [] : [...node.attributes].filter(isShape).map(({name, value}) => [name, value]);
  const own = Object.entries(styles).filter(([name, value]) => value !== inherited[name]);
  // Many viewers know only the usual baseline.
  const dy = node.tagName === 'text' && {central: '0.35em', middle: '0.27em', hanging: '0.75em'}[computed.dominantBaseline];
  const copy = svg(node.tagName === 'svg' ? 'g' : node.tagName,
      {dy, ...Object.fromEntries([...shape, ...own]), opacity: computed.opacity !== '1' && computed.opacity},
      [...node.childNodes].map(child => styledCopy(child, styles)));
  return halo ? [halo, copy] : copy;
}

function boxBehind(text, colour) {
  const {x, y, width, height} = text.getBBox();
  return svg('rect', {x, y: y + 2, width, height: height - 4, transform: text.getAttribute('transform'), fill: plainColour(colour)[0], stroke: 'none'});
}

/** Breaks at blanks, and inside a word that is longer than a line. */
function wrappedLines(text, width, font) {
  const lines = [''];
  for (const word of text.split(/\s+/)) {
    const isLong = textWidth(word, font) > width;
    for (const piece of isLong ? ` ${word}` : [` ${word}`]) {
      if (lines.at(-1) && textWidth(lines.at(-1) + piece, font) > width) lines.push('');
      lines.push((lines.pop() + piece).trimStart());
    }
  }
  return lines;
}

/** The parts of a saved SVG, laid out from the top down. */
class Sheet {
  constructor(width) {
    Object.assign(this, {width, height: 0, parts: []});
  }

  static boxOf(drawing) {
    return drawing.viewBox.baseVal?.width ? drawing.viewBox.baseVal : new DOMRect(0, 0, drawing.clientWidth, drawing.clientHeight);
  }

  addText(text, {x = 0, size = 12, weight = 'normal', colour = '--ink'} = {}) {
    const [fill] = plainColour(getComputedStyle(main).getPropertyValue(colour));
    for (const line of wrappedLines(text, this.width - x, `${weight} ${size}px`)) {
      this.parts.push(svg('text', {x, y: this.height + size, fill, 'font-size': size, 'font-weight': weight}, line));
      this.height += size + 5;
    }
  }

  /** Returns the drawing's box, and does not move down. */
  place(drawing, left = 0) {
    const box = Sheet.boxOf(drawing);
    this.parts.push(filled(styledCopy(drawing), {transform: `translate(${left - box.x} ${this.height - box.y})`}, []));
    return box;
  }

  addLegend(entries) {
    let [x, bottom] = [0, this.height];
    for (const entry of entries) {
      const [swatch, label] = [entry.firstChild, entry.textContent];
      const width = Sheet.boxOf(swatch).width + 4 + textWidth(label);
      if (x + width > this.width) [x, this.height] = [0, bottom];
      const top = this.height;
      this.addText(label, {x: x + this.place(swatch, x).width + 4});
      [x, bottom, this.height] = [x + width + 16, this.height, top];
    }
    this.height = bottom;
  }

  text(title) {
    const margin = 12;
    const [width, height] = [this.width, this.height].map(length => Math.ceil(length) + 2 * margin);
    const root = svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`, 'font-family': 'Arial, Helvetica, sans-serif'},
        svg('title', {}, title), svg('rect', {width, height, fill: '#ffffff'}),
        svg('g', {transform: `translate(${margin} ${margin})`}, this.parts));
    const text = new XMLSerializer().serializeToString(root).replace(/(?![\n\t])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '?');
    return `<?xml version="1.0" encoding="UTF-8"?>\n${text}\n`;
  }
}

/** Dark on white, whatever the page's theme. */
function standaloneSvg(figure, title, note) {
  document.documentElement.classList.add('light');
  const drawings = [...figure.querySelectorAll('svg:not(.legend svg, svg svg)')];
  const sheet = new Sheet(Math.max(360, ...drawings.map(drawing => Sheet.boxOf(drawing).width)));
  sheet.addText(title, {size: 15, weight: 'bold'});
  sheet.addText(document.title, {colour: '--muted'});
  for (const drawing of drawings) {
    sheet.height += 6;
    if (drawings.length > 1) sheet.addText(drawing.getAttribute('aria-label') ?? '', {size: 13, weight: 'bold'});
    const {height} = sheet.place(drawing);
    sheet.height += height + 6;
  }
  for (const one of figure.querySelectorAll('.legend')) sheet.addLegend(one.querySelectorAll(':scope > span'));
  sheet.height += 4;
  for (const line of [note, data.warning, ...data.changes ?? []].filter(Boolean))
    sheet.addText(line, {size: 11, colour: '--muted'});
  document.documentElement.classList.remove('light');
  return sheet.text(title);
}

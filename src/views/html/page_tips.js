
// One tooltip serves the whole page, for the mouse, a finger and the keyboard. An element gets one with the attribute
// `data-tip`, and a drawing with `tipsOnGrid` or `tipsInTurn`.

const tooltip = new class {
  constructor() {
    this.node = html('div', {id: 'tooltip', role: 'status', hidden: ''});
    this.ring = html('div', {id: 'spot', hidden: ''});
    document.body.append(this.node, this.ring);
    addEventListener('scroll', () => this.place(), true);
    addEventListener('resize', () => this.hide());
  }

  /** `locate` gives the box in the window that the text is about. It is asked again after scrolling. */
  show(text, locate, {ringed = false} = {}) {
    if (!text) return this.hide();
    if (this.node.textContent !== text) this.node.replaceChildren(html('span', {}, text));
    Object.assign(this, {locate, ringed});
    this.place();
  }

  hide() {
    this.locate = null;
    this.node.hidden = this.ring.hidden = true;
  }

  /** Below the box if there is room, or else above it, and always inside the window. */
  place() {
    if (!this.locate) return;
    const [margin, gap] = [8, 14];
    const {left, right, top, bottom} = this.locate();
    const {clientWidth, clientHeight} = document.documentElement;
    this.node.hidden = false;
    this.ring.hidden = !this.ringed;
    const {offsetWidth: width, offsetHeight: height} = this.node;
    const y = bottom + gap + height + margin <= clientHeight ? bottom + gap : top - gap - height;
    this.node.style.left = `${clamp((left + right - width) / 2, margin, clientWidth - width - margin)}px`;
    this.node.style.top = `${clamp(y, margin, clientHeight - height - margin)}px`;
    Object.assign(this.ring.style, {left: `${(left + right) / 2}px`, top: `${(top + bottom) / 2}px`});
    if (bottom < 0 || top > clientHeight) this.node.hidden = this.ring.hidden = true;
  }
}();

// These run before the listeners of a drawing, which may then show a tip of their own.
for (const type of ['pointermove', 'pointerdown', 'focusin']) {
  document.addEventListener(type, ({target}) => {
    if (type === 'focusin' && !target.matches(':focus-visible')) return;
    const owner = target.closest?.('[data-tip]');
    tooltip.show(owner?.dataset.tip, () => owner.getBoundingClientRect());
  }, true);
}
document.addEventListener('keydown', ({key}) => key === 'Escape' && tooltip.hide());
// A finger leaves the page whenever it lifts, and its tip should stay.
document.documentElement.addEventListener('pointerleave', ({pointerType}) => pointerType === 'mouse' && tooltip.hide());

/**
 * Gives a drawing a tip for each cell of a grid, and returns the drawing. With the focus on it, the arrow keys, Home and
 * End move among the cells. Places are in pixels from the drawing's corner, or in the units of an SVG's viewBox.
 * - `size()` gives [columns, rows].
 * - `cellAt(x, y)` gives [column, row]; outside the grid there is no tip.
 * - `spot(column, row)` gives {x, y, text}.
 */
function tipsOnGrid(drawing, {size, cellAt, spot}) {
  let cell = [0, 0];
  const toWindow = () => {
    const {x, y} = drawing.getBoundingClientRect();
    return drawing.getScreenCTM?.() ?? new DOMMatrix().translate(x, y);
  };
  const show = () => {
    const {x, y, text} = spot(...cell);
    tooltip.show(text, () => {
      const centre = new DOMPoint(x, y).matrixTransform(toWindow());
      return new DOMRect(centre.x, centre.y);
    }, {ringed: true});
  };
  const point = event => {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(toWindow().inverse());
    const found = cellAt(x, y);
    if (!found || !size().every((count, axis) => found[axis] >= 0 && found[axis] < count)) return;
    cell = found;
    show();
  };
  const move = step => {
    if (size().includes(0)) return;
    cell = size().map((count, axis) => clamp(cell[axis] + step[axis], 0, count - 1));
    show();
    if (tooltip.locate) scrollToShow(drawing, tooltip.locate());
    tooltip.place();
  };
  const keydown = event => {
    const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
                  Home: [-Infinity, 0], End: [Infinity, 0]}[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(step);
  };
  const focusin = () => drawing.matches(':focus-visible') && move([0, 0]);
  return filled(drawing, {tabindex: 0, pointermove: point, pointerdown: point, keydown, focusin}, []);
}

/** Lets the left and right arrow keys visit the elements of an SVG that have `data-tip`, and returns the SVG. */
function tipsInTurn(drawing) {
  const owners = () => drawing.querySelectorAll('[data-tip]');
  const spot = index => {
    const owner = owners()[index];
    const {x, y, width, height} = owner.getBoundingClientRect();
    const centre = new DOMPoint(x + width / 2, y + height / 2).matrixTransform(drawing.getScreenCTM().inverse());
    return {x: centre.x, y: centre.y, text: owner.dataset.tip};
  };
  return tipsOnGrid(drawing, {size: () => [owners().length, 1], cellAt: () => null, spot});
}

/** Scrolls as little as it takes to bring a point of the window into view. */
function scrollToShow(drawing, {x, y}) {
  const beyond = (value, low, high) => value - clamp(value, low + 24, high - 24);
  const frame = drawing.closest('.scroll');
  const box = frame?.getBoundingClientRect();
  frame?.scrollBy(beyond(x, box.left, box.right), 0);
  scrollBy(0, beyond(y, 0, innerHeight));
}

// Goes into each page under test. It runs the test's script, and sends the result and all messages to the driver.
const probe = (() => {
  const messages = [];
  for (const level of ['log', 'warn', 'error']) console[level] = (...words) => messages.push(words.join(' '));
  addEventListener('error', event => messages.push(`${event.message} in line ${event.lineno}`));
  addEventListener('unhandledrejection', event => messages.push(String(event.reason)));
  addEventListener('securitypolicyviolation', event => messages.push(`Content Security Policy: ${event.effectiveDirective}`));

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const texts = (selector, root) => all(selector, root).map(node => node.textContent).join(';');

  /** Presses a key where the focus is. */
  const press = key => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true}));

  /** Taps a node at shares of its width and height, and gives the tooltip. */
  function tap(node, across = 0.5, down = 0.5) {
    node.scrollIntoView({block: 'nearest', inline: 'nearest'});
    const {x, y, width, height} = node.getBoundingClientRect();
    for (const type of ['pointerdown', 'pointerup', 'pointerleave']) {
      node.dispatchEvent(new PointerEvent(type,
          {bubbles: true, pointerType: 'touch', clientX: x + across * width, clientY: y + down * height}));
    }
    return tip();
  }

  const isInside = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1 &&
      inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;

  function tip() {
    const node = document.getElementById('tooltip');
    if (node.hidden) return 'no tooltip';
    return isInside(node.getBoundingClientRect(), new DOMRect(0, 0, innerWidth, innerHeight)) ? node.textContent : 'outside the window';
  }

  /** The text of the file that a button saves. */
  function saved(button) {
    let file;
    URL.createObjectURL = blob => (file = blob, 'blob:');
    HTMLAnchorElement.prototype.click = () => {};
    button.click();
    return file.text();
  }

  /** The SVG that a figure saves, parsed. It is drawn at the end of the page, beyond the reach of the page's styles. */
  async function savedSvg(figure) {
    const parsed = new DOMParser().parseFromString(await saved(figure.querySelector('.save-svg')), 'image/svg+xml');
    const host = document.body.appendChild(Object.assign(document.createElement('div'), {style: 'all: initial; display: block; overflow: auto'}));
    return host.attachShadow({mode: 'open'}).appendChild(parsed.documentElement);
  }

  /** What is wrong with a drawing: a number that is none, and texts that are cut off or, if upright, touch. */
  function drawingFaults(drawing) {
    const frame = drawing.getBoundingClientRect();
    const labels = all('text', drawing).filter(node => node.textContent).map(node => ({node, box: node.getBoundingClientRect()}));
    const upright = labels.filter(({node}) => Math.abs(node.getCTM().a * node.getCTM().b) < 0.01).sort((one, other) => one.box.left - other.box.left);
    const faults = labels.filter(({box}) => !isInside(box, frame)).map(({node}) => `cut off: ${node.textContent}`);
    upright.forEach(({node, box}, index) => {
      for (let next = index + 1; upright[next]?.box.left < box.right - 1; next++) {
        if (Math.min(box.bottom, upright[next].box.bottom) - Math.max(box.top, upright[next].box.top) > 3)
          faults.push(`${node.textContent} covers ${upright[next].node.textContent}`);
      }
    });
    return [...faults, ...drawing.outerHTML.match(/NaN|Infinity|undefined/) ?? []];
  }

  /** Those faults of every drawing, and whether the page scrolls sideways. */
  function layoutFaults() {
    const {scrollWidth, clientWidth} = document.documentElement;
    return [...scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [], ...all('main svg').flatMap(drawingFaults)];
  }

  let test = () => 'the script did not start';
  const pause = () => new Promise(resolve => setTimeout(resolve));
  addEventListener('load', async () => {
    focus();
    // A busy browser may size the frame after the page's script has run, and say so only when it next paints.
    document.documentElement.getBoundingClientRect();
    dispatchEvent(new Event('resize'));
    const deadline = new Promise(resolve => setTimeout(resolve, 30000, 'the script did not finish'));
    const result = await Promise.race([Promise.resolve().then(test), deadline]).catch(error => `the script failed: ${error}`);
    await pause();
    parent.postMessage([String(result), ...messages], '*');
  });
  return {run: script => test = script, helpers: {all, texts, press, tap, tip, saved, savedSvg, drawingFaults, layoutFaults, pause}};
})();

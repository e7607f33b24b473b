
// One access, wavefront by wavefront: the lanes above, wired to their banks, and below each bank the rows wanted.

const LANES = 32;
const BOX = {height: 18, narrowest: 18, widest: 42};
const hasLane = (mask, lane) => ((mask >>> lane) & 1) === 1;
const distinct = numbers => [...new Set(numbers)].sort((a, b) => a - b);

/** `lane 2`, `lanes 0-7, 12` */
function lanesInWords(masks) {
  const lanes = upTo(LANES).filter(lane => masks.some(mask => hasLane(mask, lane)));
  const firsts = lanes.filter(lane => !lanes.includes(lane - 1));
  const lasts = lanes.filter(lane => !lanes.includes(lane + 1));
  const runs = firsts.map((first, index) => (first === lasts[index] ? first : `${first}-${lasts[index]}`));
  return lanes.length === 0 ? 'no lane' : `${lanes.length === 1 ? 'lane' : 'lanes'} ${runs.join(', ')}`;
}

/** The state of a box that stands for several seats. */
function leadingState(seats) {
  return ['served', 'lost', 'waiting', 'later', 'done'].find(state => seats.some(seat => seat.state === state));
}

function seatsInWords(seats) {
  const lines = seats.map(({lane, address, bank, row}) => `lane ${lane}: address ${address}, bank ${bank}, row ${row}`);
  return (lines.length > 8 ? [...lines.slice(0, 6), '…', lines.at(-1)] : lines).join('\n');
}

function seatBox(kind, {x, y, width, height}, text, seats) {
  return svg('g', {class: `${kind} ${leadingState(seats) ?? 'inactive'}`, 'data-tip': seats.length > 0 && seatsInWords(seats)},
      svg('rect', {x, y, width, height, rx: 2}), svg('text', {x: x + width / 2, y: y + height / 2}, text));
}

/**
 * Where the lanes and banks go in a given width. Lanes that do not fit stand in two staggered lines. If the banks do not
 * fit, those that no lane wants are left out, and the others go in as many bands as they need.
 */
class PictureLayout {
  constructor(seats, width) {
    const bankCount = timeline.banks.length;
    this.left = Math.ceil(textWidth(`row ${Math.max(...seats.map(seat => seat.row))}`, '10px')) + 8;
    const room = width - this.left;
    this.isStaggered = room < LANES * BOX.narrowest;
    this.lanePitch = room / (this.isStaggered ? LANES + 1 : LANES);
    this.lanesBottom = this.isStaggered ? 2 * BOX.height + 2 : BOX.height;

    const fitting = Math.floor(room / (BOX.narrowest + (bankCount > 100 ? 3 : 0)));
    const banks = bankCount <= fitting ? upTo(bankCount) : distinct(seats.map(seat => seat.bank));
    const perBand = Math.ceil(banks.length / Math.ceil(banks.length / fitting));
    this.isWhole = banks.length === bankCount;
    this.isWired = perBand === banks.length;
    this.bankPitch = Math.min(room / perBand, BOX.widest);
    this.rowPitch = distinct(seats.map(seat => seat.row)).length > 16 ? 12 : 18;
    this.height = this.lanesBottom + (this.isWired ? 60 : 0);
    this.bands = upTo(Math.ceil(banks.length / perBand)).map(index => {
      const own = banks.slice(index * perBand, (index + 1) * perBand);
      const rows = distinct(seats.filter(seat => own.includes(seat.bank)).map(seat => seat.row));
      const top = this.height + 14;
      this.height = top + BOX.height + 6 + rows.length * this.rowPitch;
      return {banks: own, rows, top};
    });
  }

  lane(lane) {
    const [span, line] = this.isStaggered ? [2, lane % 2] : [1, 0];
    return {x: this.left + lane * this.lanePitch, y: 1 + line * (BOX.height + 2), width: span * this.lanePitch - 2, height: BOX.height};
  }

  bank(band, bank) {
    return {x: this.left + band.banks.indexOf(bank) * this.bankPitch, y: band.top, width: this.bankPitch - 2, height: BOX.height};
  }

  rowTop(band, index) { return band.top + BOX.height + 6 + index * this.rowPitch; }
}

function drawSeats(seats, layout) {
  const label = (y, text) => svg('text', {class: 'axis end', x: layout.left - 5, y}, text);
  const wire = ({lane, bank, state}) => {
    const [from, to] = [layout.lane(lane), layout.bank(layout.bands[0], bank)];
    const [start, end, bend] = [from.x + from.width / 2, to.x + to.width / 2, (layout.lanesBottom + to.y) / 2];
    return svg('path', {class: state, d: `M${start} ${from.y + from.height}V${layout.lanesBottom}C${start} ${bend} ${end} ${bend} ${end} ${to.y}`});
  };
  const cell = (band, bank, row, y) => {
    const place = {...layout.bank(band, bank), y, height: layout.rowPitch - 1};
    const own = seats.filter(seat => seat.bank === bank && seat.row === row);
    const lanes = distinct(own.filter(seat => seat.state === leadingState(own)).map(seat => seat.lane));
    if (lanes.length === 0) return svg('rect', {class: 'empty', ...place});
    return lanes.length === 1 ? seatBox('cell', place, lanes[0], own) : seatBox('cell several', place, `×${lanes.length}`, own);
  };
  return [
    layout.isWired && ['waiting', 'lost', 'served'].map(state => seats.filter(seat => seat.state === state).map(wire)),
    label(1 + layout.lanesBottom / 2, 'lane'),
    upTo(LANES).map(lane => seatBox('lane', layout.lane(lane), lane, seats.filter(seat => seat.lane === lane))),
    layout.bands.map(band => [
      label(band.top + BOX.height / 2, 'bank'),
      band.banks.map(bank => seatBox('bank', layout.bank(band, bank), bank, seats.filter(seat => seat.bank === bank))),
      band.rows.map((row, index) => [
        label(layout.rowTop(band, index + 0.5), index === 0 ? `row ${row}` : row),
        band.banks.map(bank => cell(band, bank, row, layout.rowTop(band, index))),
      ]),
    ]),
  ];
}

/** A place on the page for the picture of one access, with the reasons for its cost. */
class AccessView {
  static all = [];  // the one that last got an access comes first

  constructor(id) {
    this.node = html('div', {id});
    AccessView.all.push(this);
  }

  /** The left and right arrow keys step the picture that is in sight, unless something else has a use for them. */
  static onKey(event) {
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!step || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.target.matches('input, select')) return;
    const views = AccessView.all.filter(view => view.picture);
    const isInSight = ({node}) => node.getBoundingClientRect().bottom > 0 && node.getBoundingClientRect().top < innerHeight;
    const view = views.find(({node}) => node.contains(event.target)) ?? views.find(isInSight) ?? views[0];
    if (!view?.steps[view.index + step]) return;
    event.preventDefault();
    view.showWavefront(view.index + step);
    if (view.steps.includes(event.target)) view.steps[view.index].focus();
  }

  /** `about` is a sentence on which access it is. `more` follows it on the page. Without a picture, only those are shown. */
  show({site, about, picture, more, wavefront = 0}) {
    AccessView.all = [this, ...AccessView.all.filter(view => view !== this)];
    Object.assign(this, {picture, about});
    this.title = joined(' ', `${joined(', ', placeOf(site), site.label) || 'Access'}: ${site.op}`, picture?.cost);
    this.node.replaceChildren();
    filled(this.node, {}, [
      html('h2', {}, this.title), site.text !== '' && html('p', {}, html('code', {}, site.text)),
      html('p', {class: 'note about'}, about, ' ', more), picture && this.build(picture),
    ]);
    if (picture) this.showWavefront(Math.min(wavefront, this.steps.length - 1));
  }

  build(picture) {
    this.seats = picture.seats.map(([lane, word, address, bank, row]) => ({lane, word, address, bank, row}));
    this.wavefronts = picture.wavefronts.map(([section, conflict, granted, waiting, dropped]) =>
      ({section: picture.sections[section], conflict, granted, waiting, dropped}));
    this.steps = this.wavefronts.map(({section, conflict}, index) => html('button', {
      class: joined(' ', conflict && 'conflict', section !== this.wavefronts[index - 1]?.section && 'first'),
      'aria-label': `Wavefront ${index + 1}`,
      click: () => this.showWavefront(index),
    }, index + 1));
    this.caption = html('span', {class: 'caption', 'aria-live': 'polite'});
    this.drawing = svg('svg', {class: 'picture', role: 'img', 'aria-label': 'The lanes on their banks'});
    this.limits = html('p', {class: 'note'});
    const loses = this.wavefronts.some(({dropped}) => dropped !== 0);
    this.figure = savable({
      title: () => this.title,
      heading: this.caption,
      note: () => joined(' ', this.caption.textContent, this.about, this.limits.textContent),
      table: () => this.table(),
    }, this.drawing, legend([
      ['var(--served)', 'served in this wavefront'], ['var(--waiting)', 'waiting'], ['var(--line)', 'already served'],
      ...(picture.sections.length > 1 ? [['var(--card)', 'served later']] : []),
      ...(loses ? [['var(--purple)', 'its value is dropped']] : []),
    ]), this.limits);
    // A word joiner keeps a range such as 0-7 on one line.
    const findings = picture.findings.map(([text, evidence]) =>
      html('li', {}, text.replace(/(\d-)(\d)/g, '$1\u2060$2'), html('span', {class: 'note'}, evidence)));
    return html('div', {class: 'access'},
        html('div', {}, html('div', {class: 'steps'}, this.steps), this.figure), html('ul', {class: 'findings'}, findings));
  }

  focus() {
    if (this.picture) this.steps[this.index].focus({preventScroll: true});
  }

  stateOf({lane, word}) {
    const {granted, waiting, dropped} = this.wavefronts[this.index];
    if (hasLane(granted[word], lane)) return hasLane(dropped, lane) ? 'lost' : 'served';
    if (hasLane(waiting[word], lane)) return 'waiting';
    const servedIn = wavefronts => wavefronts.some(other => hasLane(other.granted[word], lane));
    return servedIn(this.wavefronts.slice(0, this.index)) && !servedIn(this.wavefronts.slice(this.index)) ? 'done' : 'later';
  }

  showWavefront(index) {
    this.index = index;
    this.steps.forEach((button, other) => button.setAttribute('aria-pressed', other === index));
    const {section, conflict, granted, waiting, dropped} = this.wavefronts[index];
    this.caption.replaceChildren(
        html('b', {}, `Wavefront ${index + 1} of ${this.picture.total}${conflict ? ', a bank conflict' : ''}`),
        ` (${section}) serves ${lanesInWords(granted)}.`,
        waiting.some(mask => mask !== 0) ? ` Waiting: ${lanesInWords(waiting)}.` : '',
        dropped !== 0 ? ` Dropped: ${lanesInWords([dropped])}.` : '');
    this.figure.style.setProperty('--served', conflict ? 'var(--bad)' : 'var(--good)');
    this.draw();
  }

  draw() {
    if (!this.picture) return;
    const width = widthOf(this.figure);
    const layout = new PictureLayout(this.seats, width);
    redraw(this.drawing, width, layout.height + 2, drawSeats(this.seats.map(seat => ({...seat, state: this.stateOf(seat)})), layout));
    this.limits.textContent = joined(' ',
        !layout.isWhole && `Of the ${timeline.banks.length} banks, only those that a lane wants are drawn.`,
        this.picture.total > this.steps.length && `Only the first ${this.steps.length} of its ${this.picture.total} wavefronts are drawn.`);
  }

  table() {
    return [
      ['wavefront', 'bank_conflict', 'lane', 'word', 'address', 'bank', 'row', 'dropped'],
      ...this.wavefronts.flatMap(({conflict, granted, dropped}, index) => this.seats
          .filter(({lane, word}) => hasLane(granted[word], lane))
          .map(({lane, word, address, bank, row}) => [index + 1, conflict, lane, word, address, bank, row, hasLane(dropped, lane)])),
    ];
  }
}

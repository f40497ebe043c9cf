// Whether a person could get the pointer onto a widget, by scrolling if need be.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** Unlike `innerWidth` and its kin, this is safe from a page's own variables. */
const viewport = /** @type {VisualViewport} */ (visualViewport);

/** Where in a box to try the pointer, as shares of its width and height. */
const AIMS = [
  [0.5, 0.5],
  [0.15, 0.15],
  [0.85, 0.85],
  [0.85, 0.15],
  [0.15, 0.85],
];

/** @param {Point} point */
function elementAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) return element;
    element = inner;
  }
}

/**
 * The element itself or its nearest ancestor that passes `test`.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 */
function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/**
 * @param {Element} outer
 * @param {Element | null} element
 */
const encloses = (outer, element) => closest(element, (other) => other === outer) !== null;

/**
 * A point in the viewport at which a click would go to `element` and to no other widget.
 * @param {Element} element
 * @param {{has: (element: Element) => boolean}} widgets
 * @returns {Point | undefined}
 */
function pointOn(element, widgets) {
  const lines = [...element.getClientRects()];
  const box = lines.find(({ width, height }) => width > 0 && height > 0);
  if (!box) return undefined;
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const width = Math.min(box.right, viewport.width) - left;
  const height = Math.min(box.bottom, viewport.height) - top;
  if (width <= 0 || height <= 0) return undefined;
  for (const [across, down] of AIMS) {
    const point = { x: left + width * across, y: top + height * down };
    const hit = elementAt(point);
    if (closest(hit, (other) => other === element || widgets.has(other)) === element) return point;
    // A hit on slotted text is reported as one on the component.
    if (hit && hit === hostOf(element) && element.querySelector("slot")) return point;
  }
  return undefined;
}

/** @param {Element} element */
const isFixed = (element) => getComputedStyle(element).position === "fixed";

/** @param {Element | null} element */
const floats = (element) =>
  element !== null && /absolute|fixed/.test(getComputedStyle(element).position);

/** The modal dialog, or the sheet that an application lays over the page behind its own. */
function findBackdrop() {
  /** @param {Element} element */
  const isBackdrop = (element) => {
    if (element.matches("dialog:modal")) return true;
    const { width, height } = element.getBoundingClientRect();
    return width >= 0.9 * viewport.width && height >= 0.9 * viewport.height;
  };
  const sheet = closest(elementAt({ x: 2, y: viewport.height / 2 }), isBackdrop);
  if (sheet?.matches("dialog:modal")) return sheet;
  // One that scrolls with the page is just a large part of it.
  return closest(sheet, isFixed) && closest(sheet, floats);
}

/**
 * Whether `box` has no pixel in `port`, across and down.
 * @param {Box} box
 * @param {Box} port
 */
function outside(box, port) {
  return [
    Math.min(box.right, port.right) - Math.max(box.left, port.left) < 1,
    Math.min(box.bottom, port.bottom) - Math.max(box.top, port.top) < 1,
  ];
}

/**
 * Whether a widget that the pointer misses is merely scrolled out of sight. If it is in sight, it
 * may have been scrolled under a header that stays in place.
 * @param {Element} element
 */
function isScrolledAway(element) {
  const root = document.documentElement;
  /** @type {Box} */
  let box = element.getBoundingClientRect();
  let scrolled = false;
  let { position } = getComputedStyle(element);
  for (
    let port = parentOf(element);
    port && port !== root && position !== "fixed";
    port = parentOf(port)
  ) {
    const style = clipping(port);
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    // The body's overflow is the viewport's, unless the root has its own.
    if (style.overflow === "visible") continue;
    if (port === document.body && getComputedStyle(root).overflow === "visible") continue;
    const bounds = port.getBoundingClientRect();
    const [across, down] = outside(box, bounds);
    if (!across && !down) continue;
    if (across && !/auto|scroll/.test(style.overflowX)) return false;
    if (down && !/auto|scroll/.test(style.overflowY)) return false;
    [box, scrolled] = [bounds, true];
  }
  const sight = { left: 0, top: 0, right: viewport.width, bottom: viewport.height };
  if (!outside(box, sight).includes(true)) return scrolled || isUnderHeader(element);
  return position !== "fixed" && !outside(box, wholePage(root)).includes(true);
}

/** How an element is placed and clips, which is asked again for each widget in it. */
const clipping = indexed((/** @type {Element} */ element) => {
  const { position, overflow, overflowX, overflowY } = getComputedStyle(element);
  return { position, overflow, overflowX, overflowY };
});

/** All that the viewport can be scrolled over. */
const wholePage = indexed((/** @type {Element} */ root) => {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? root;
  const left =
    getComputedStyle(root).direction === "rtl"
      ? viewport.width - scrollWidth - viewport.pageLeft
      : -viewport.pageLeft;
  return {
    left,
    top: -viewport.pageTop,
    right: left + scrollWidth,
    bottom: scrollHeight - viewport.pageTop,
  };
});

/** @param {Element} element */
function isUnderHeader(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = {
    x: x + width / 2,
    y: Math.min(Math.max(y + height / 2, 0), viewport.height - 1),
  };
  const bar = closest(elementAt(middle), (other) =>
    /fixed|sticky/.test(getComputedStyle(other).position),
  );
  if (!bar || encloses(bar, element) || closest(element, isFixed)) return false;
  const bounds = bar.getBoundingClientRect();
  return (
    bounds.height < viewport.height / 3 && (bounds.top < 1 || bounds.bottom > viewport.height - 1)
  );
}

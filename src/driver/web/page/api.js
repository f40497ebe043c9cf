// What the driver calls, as `__evolve.NAME(...)`.

const FRAME_MS = 17;
/** How far the page's clocks jump after a frame that changed something, to end scripted animations. */
const HURRIED_FRAME_MS = 200;
const MOST_TIMERS = 2000;

/**
 * @typedef {object} Reading
 * @property {number} step
 * @property {"hurry" | "wait" | "none"} settle What to do about timers and frames.
 * @property {string | null} ignore
 */

/** The document, and the shadow roots that held widgets a moment ago. */
function liveRoots() {
  const roots = [...current.all.keys()].map((element) => element.getRootNode());
  return new Set([document, ...roots.filter((root) => root instanceof ShadowRoot)]);
}

/**
 * Waits until no timer is due and a frame has passed that changed nothing, or until the step's time
 * is up. Gives up if the page sends a request, since only the driver sees it end.
 * @param {boolean} hurry
 * @returns {Promise<boolean>} Whether the page can be read.
 */
async function comeToRest(hurry) {
  const { requests } = activity;
  let fired = 0;
  for (let time = 0; time <= STEP_MS; time += hurry ? HURRIED_FRAME_MS : FRAME_MS) {
    for (let timer = nextTimer(); timer && fired++ < MOST_TIMERS; timer = nextTimer()) {
      if (activity.requests !== requests) return false;
      await pass(timer, hurry);
    }
    if (activity.requests !== requests) return false;
    finishAnimations(liveRoots());
    const { changes } = activity;
    await nextFrame();
    finishAnimations(liveRoots());
    if (activity.changes === changes && !nextTimer()) break;
    if (hurry) clock.skew += HURRIED_FRAME_MS;
  }
  return true;
}

const { stringify } = JSON;

/**
 * A widget of the last snapshot, or the first visible element that matches a selector.
 * @param {number | string} target
 */
function find(target) {
  if (typeof target === "number") return current.usable[target];
  return [...document.querySelectorAll(target)].find((element) => element.checkVisibility());
}

/**
 * Where to point at `element`, after scrolling it into sight if need be.
 * @param {Element} element
 * @param {boolean} framed Whether it is in a frame, which may itself be scrolled away.
 */
function bringIntoSight(element, framed) {
  const point = framed ? undefined : pointOn(element, current.all);
  if (point) return point;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return pointOn(element, current.all);
}

/**
 * Where a drag from `from` ends.
 * @param {Element} element
 * @param {Point} from
 */
function dropPoint(element, from) {
  const isTarget = (/** @type {Element} */ other) =>
    listensFor(other, ["drop"]) && !other.contains(element);
  const targets = element.matches("[draggable=true]")
    ? [...document.querySelectorAll("*")].filter(isTarget)
    : [];
  const follows = (/** @type {Element} */ other) =>
    element.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  const target = targets.find(follows) ?? targets[0];
  const beside = {
    x: Math.min(from.x + 80, viewport.width - 1),
    y: Math.min(from.y + 60, viewport.height - 1),
  };
  return (target && pointOn(target, new Set())) ?? beside;
}

const api = {
  find,

  /** @param {string} selector */
  shows: (selector) => find(selector) !== undefined,

  /**
   * The snapshot as JSON, or null if the driver must wait for the network and ask again.
   * @param {Reading} reading
   */
  async read(reading) {
    // Where a sandbox forbids scripts, no timer or frame callback would ever come.
    const atOnce = reading.settle === "none" || matchMedia("(scripting: none)").matches;
    beginStep(reading.step);
    if (!atOnce && !(await comeToRest(reading.settle === "hurry"))) return null;
    endStep();
    // Half a surrogate pair, which cutting a text can leave, is not JSON to the driver.
    return stringify(takeSnapshot(reading.ignore)).replace(/\\\\|\\ud[89a-f]../g, (escape) =>
      escape.length > 2 ? "?" : escape,
    );
  },

  /**
   * Where to press and, for a drag, to let go. Null if the pointer cannot get there.
   * @param {number | string} target
   * @param {boolean} drag
   */
  aim(target, drag) {
    const element = find(target);
    const from = element && bringIntoSight(element, window !== top);
    return from ? [from, drag ? dropPoint(element, from) : from] : null;
  },

  /**
   * Where points inside a frame are in this document. Null if something covers the first.
   * @param {number} index
   * @param {[number, number][]} points
   */
  throughFrame(index, points) {
    const frame = current.usable[index];
    const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
    const left = box.x + frame.clientLeft + parseFloat(style.paddingLeft);
    const top = box.y + frame.clientTop + parseFloat(style.paddingTop);
    const outer = points.map(([x, y]) => ({ x: left + x, y: top + y }));
    return elementAt(outer[0]) === frame ? outer : null;
  },

  /**
   * Focuses a field and selects its text. Returns whether the driver should now type: a picker,
   * whose keys depend on the locale, is given its value here.
   * @param {number | string} target
   * @param {string} text
   */
  beginTyping(target, text) {
    const field = find(target);
    if (!(field instanceof HTMLElement)) return false;
    field.focus();
    if (field instanceof HTMLInputElement && /date|time|month|week|color/.test(field.type)) {
      Reflect.set(HTMLInputElement.prototype, "value", text, field);
      announceValue(field);
      return false;
    }
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else getSelection()?.selectAllChildren(field);
    return focusedElement() === field;
  },

  /**
   * Chooses an option. The list that a click would open is drawn outside the page.
   * @param {number | string} target
   * @param {string} label
   */
  choose(target, label) {
    const select = find(target);
    if (!(select instanceof HTMLSelectElement)) return;
    select.focus();
    select.selectedIndex = [...select.options].findIndex((option) => option.label === label);
    announceValue(select);
  },

  /**
   * Draws a box around each of some widgets, or with none takes the boxes away.
   * @param {[number, string][]} boxes Positions and colours.
   */
  outline(boxes) {
    document.querySelector("evolve-boxes")?.remove();
    if (boxes.length === 0) return;
    // All is measured first, since each change would have the page laid out again.
    const areas = boxes.map(([index]) => current.usable[index].getBoundingClientRect());
    const { pageLeft, pageTop } = viewport;
    const sheet = document.documentElement.appendChild(document.createElement("evolve-boxes"));
    sheet.popover = "manual";
    const { scrollWidth, scrollHeight } = document.documentElement;
    sheet.style.cssText = `all: initial; position: absolute; left: 0; top: 0; overflow: hidden;
      width: ${scrollWidth}px; height: ${scrollHeight}px; pointer-events: none`;
    for (const [at, [, colour]] of boxes.entries()) {
      const { x, y, width, height } = areas[at];
      sheet.appendChild(document.createElement("div")).style.cssText =
        `all: initial; position: absolute;
        left: ${x + pageLeft}px; top: ${y + pageTop}px; width: ${width}px; height: ${height}px;
        outline: 2px solid ${colour}; outline-offset: -1px; pointer-events: none`;
    }
    sheet.showPopover();
  },
};

Object.defineProperty(window, "__evolve", { value: api });

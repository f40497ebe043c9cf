// One walk over the rendered tree, which finds the widgets, the frames and the text.

/**
 * What an element inherits from those around it.
 * @typedef {object} Surroundings
 * @property {string} path The roles from the root down.
 * @property {string} cursor
 * @property {Element | null} dialog The dialog or menu that it is in.
 * @property {Widget | null} owner The widget that it is in.
 * @property {boolean} ignored Whether the config leaves it out of the state.
 * @property {boolean} unlisted Whether it is hidden from assistive technology.
 */

/**
 * @typedef {object} Widget
 * @property {Element} element
 * @property {Surroundings} around
 * @property {string} role Its ARIA role, or nothing.
 * @property {"control" | "editable" | "pointer" | "listener" | "surface" | "frame"} sign How it was told.
 * @property {boolean} hasInner Whether there are widgets in it.
 */

const MOST_ELEMENTS = 200_000;
const MOST_TEXT = 200_000;
const UNSEEN_TAGS = new Set(["head", "script", "style", "template", "noscript", "defs", "option"]);
/** Tags that only dress text up, and so are no part of a role path. */
const DECORATIVE_TAGS = new Set([
  "html",
  "body",
  "span",
  "slot",
  "b",
  "i",
  "em",
  "strong",
  "small",
  "font",
]);
const CONTROL_TAGS = new Set(["button", "input", "select", "textarea", "summary"]);
const PRESS_EVENTS = ["mousedown", "pointerdown"];
const CLICK_EVENTS = ["click", "mouseup", "pointerup", ...PRESS_EVENTS];
const DRAG_CURSOR = /move|grab|resize|crosshair/;
const DIALOG_ROLES = new Set(["dialog", "alertdialog", "menu", "listbox"]);
const DIALOG_CLASS = /modal|dialog|popup|popover|drop-?down|context-?menu/i;

/**
 * @param {Element} element
 * @param {string[]} types
 */
function listensFor(element, types) {
  const known = listeners.get(element);
  return types.some((type) => known?.has(type) || /** @type {any} */ (element)[`on${type}`]);
}

/** @type {Map<string, string>} */
const extendedPaths = new Map();

/**
 * Appends a role. A third repeat in a row is dropped, so that nesting a list in a list in a list
 * does not make new paths without end.
 * @param {string} path
 * @param {string} role
 */
function extendPath(path, role) {
  const whole = `${path}/${role}`;
  const extended = extendedPaths.get(whole) ?? whole.replace(/((?:\/[^/]+){1,8})\1\1$/, "$1$1");
  extendedPaths.set(whole, extended);
  return extended;
}

/** @param {Element} element */
function isLarge(element) {
  const { width, height } = element.getBoundingClientRect();
  return width >= 100 && height >= 100;
}

/**
 * Why the element counts as a widget, if it does.
 * @param {Element} element
 * @param {string} role
 * @param {string} cursor
 * @param {Surroundings} around Those of its parent.
 * @returns {Widget["sign"] | undefined}
 */
function signOf(element, role, cursor, { owner, cursor: inherited }) {
  const tag = element.localName;
  if (tag === "iframe" || tag === "frame") return "frame";
  if (element instanceof HTMLElement && element.isContentEditable) return "editable";
  if (CONTROL_TAGS.has(tag) || PRESSED_ROLES.has(role) || VALUE_ROLES.has(role)) return "control";
  if (tag === "html" || tag === "body" || owner?.element.matches("a, button")) return undefined;
  if (element instanceof HTMLLabelElement && element.control) {
    // A label stands in for a checkbox or file input that is styled out of sight.
    const { width, height } = element.control.getBoundingClientRect();
    return width > 2 && height > 2 ? undefined : "pointer";
  }
  if (cursor !== inherited && (cursor === "pointer" || DRAG_CURSOR.test(cursor))) return "pointer";
  if (element.getAttribute("draggable") === "true") return "pointer";
  if (tag === "canvas" && isLarge(element)) return "surface";
  if (!listensFor(element, CLICK_EVENTS) && !listeners.get(element)?.has("dblclick"))
    return undefined;
  const drawing = tag === "svg" ? element : element.querySelector(":scope > svg");
  return drawing && isLarge(drawing) && listensFor(element, PRESS_EVENTS) ? "surface" : "listener";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function isDialog(element, role) {
  if (role === "dialog" || role === "alertdialog" || element.hasAttribute("popover")) return true;
  const named = DIALOG_ROLES.has(role) || DIALOG_CLASS.test(element.getAttribute("class") ?? "");
  // A menu that is laid out with the page is always there, unless its wrapper floats.
  return named && (floats(element) || (DIALOG_ROLES.has(role) && floats(parentOf(element))));
}

/** @param {string | null} ignore A selector of the parts that are no part of the state. */
function walkPage(ignore) {
  /** @type {Widget[]} */
  const widgets = [];
  let [text, elements] = ["", 0];

  /**
   * @param {Element} element
   * @param {Surroundings} outer
   */
  function visit(element, outer) {
    const tag = element.localName;
    if (UNSEEN_TAGS.has(tag) || element.hasAttribute("inert") || elements++ > MOST_ELEMENTS) return;
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const role = ariaRole(element);
    const around = {
      path: role || !DECORATIVE_TAGS.has(tag) ? extendPath(outer.path, role || tag) : outer.path,
      cursor: style.cursor,
      dialog: isDialog(element, role) ? element : outer.dialog,
      owner: outer.owner,
      ignored: outer.ignored || (ignore !== null && element.matches(ignore)),
      unlisted: outer.unlisted || element.getAttribute("aria-hidden") === "true",
    };
    const visible = style.visibility === "visible";
    const sign = visible ? signOf(element, role, around.cursor, outer) : undefined;
    const widget = sign && { element, around, role, sign, hasInner: false };
    if (widget) {
      widgets.push(widget);
      if (outer.owner) outer.owner.hasInner = true;
    }
    if (sign === "editable" || sign === "frame" || tag === "textarea" || tag === "select") return;
    const inner = widget ? { ...around, owner: widget } : around;
    const folded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        if (!folded || child.localName === "summary") visit(child, inner);
      } else if (visible && !folded && child instanceof Text && text.length < MOST_TEXT) {
        const words = tidy(child.data);
        if (words) text += `${words}\n`;
      }
    }
  }

  const top = {
    path: "",
    cursor: "auto",
    dialog: null,
    owner: null,
    ignored: false,
    unlisted: false,
  };
  if (document.documentElement) visit(document.documentElement, top);
  // An element that listens on behalf of the widgets inside it is not one itself.
  return {
    widgets: widgets.filter(({ sign, hasInner }) => sign !== "listener" || !hasInner),
    text,
  };
}

/** The element that key presses go to. */
function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/**
 * Those of the widgets that a person could use now, and whether a backdrop shuts out others.
 * @param {Map<Element, Widget>} widgets
 */
function usableWidgets(widgets) {
  const [backdrop, focused] = [findBackdrop(), focusedElement()];
  const layerOf = (/** @type {Widget} */ { element, around }) =>
    around.dialog ?? closest(element, isFixed);
  const enabled = [...widgets.values()].filter(
    ({ element }) => !element.matches(":disabled, [aria-disabled=true]"),
  );
  // Code editors take their input through a field that they keep out of sight.
  const isOnTop = (/** @type {Widget} */ { element }) =>
    pointOn(element, widgets) || (element === focused && element.localName === "textarea");
  const onTop = new Set(enabled.filter(isOnTop));
  const layers = new Set(backdrop ? [...onTop].map(layerOf) : []);
  layers.delete(null);
  let modal = false;
  const usable = enabled.filter((widget) => {
    if (onTop.has(widget)) return true;
    const { width, height } = widget.element.getBoundingClientRect();
    if (width < 2 || height < 2) return false;
    const shutOut = backdrop && !encloses(backdrop, widget.element) && !layers.has(layerOf(widget));
    modal ||= Boolean(shutOut);
    return !shutOut && isScrolledAway(widget.element);
  });
  return { usable, modal };
}

// Describes the usable widgets in the form that `snapshot.rs` reads.

const MOST_WIDGETS = 20_000;
const MOST_OPTIONS = 300;
const FIELD_KINDS = new Set([
  "email",
  "url",
  "tel",
  "password",
  "number",
  "date",
  "time",
  "datetime-local",
  "month",
  "week",
  "color",
]);
/** What the names and classes of a plain text field give away about its kind. */
const FIELD_HINTS = Object.entries({
  email: /\be ?mail\b/,
  url: /\b(url|website)\b/,
  tel: /\b(tel|phone|telephone)\b/,
  date: /\b(date field|datepicker|yyyy mm dd)\b/,
  time: /\b(time field|timepicker|hh mm)\b/,
  number: /\b(numeric|decimal|quantity|amount|price|age|integer)\b/,
});

/** @param {Element} element */
function isTextField(element) {
  if (!element.matches("input, textarea") || element.hasAttribute("readonly")) return false;
  return !element.matches(
    "[type=button], [type=checkbox], [type=file], [type=image], [type=radio], [type=range], [type=reset], [type=submit]",
  );
}

/**
 * @param {Element} element
 * @param {string} name
 */
function describeField(element, name) {
  const attribute = (/** @type {string} */ key) => element.getAttribute(key) || undefined;
  const length = (/** @type {string} */ key) =>
    Number(/^\d{1,9}$/.exec(attribute(key) ?? "")?.[0] ?? NaN) || undefined;
  const clues = [
    name,
    ...["name", "class", "autocomplete", "inputmode", "placeholder"].map(attribute),
  ];
  const words = clues
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .toLowerCase();
  const type = element instanceof HTMLInputElement ? element.type : "";
  const hinted =
    type === "text" ? FIELD_HINTS.find(([, hint]) => hint.test(words))?.[0] : undefined;
  return {
    kind: FIELD_KINDS.has(type) ? type : hinted,
    required: element.matches("[required], [aria-required=true]"),
    pattern: attribute("pattern"),
    min: attribute("min"),
    max: attribute("max"),
    min_length: length("minlength"),
    max_length: length("maxlength"),
  };
}

/** @param {Element} element */
function isFilled(element) {
  if (element instanceof HTMLSelectElement) return element.value !== "";
  if (element.matches("input:is([type=checkbox], [type=radio])"))
    return element.matches(":checked");
  if (isTextField(element)) return /** @type {HTMLInputElement} */ (element).value !== "";
  return (
    element instanceof HTMLElement && element.isContentEditable && tidy(element.textContent) !== ""
  );
}

/** @param {Element} element */
function formOf(element) {
  return element.matches("input, select, textarea, button")
    ? /** @type {HTMLInputElement} */ (element).form
    : null;
}

/** @param {Element} element */
function isSubmit(element) {
  return (
    formOf(element) !== null &&
    /^(submit|image)$/.test(/** @type {HTMLInputElement} */ (element).type)
  );
}

/**
 * What can be done to a widget, spelt as `Gesture` is.
 * @param {Widget} widget
 * @returns {(string | object)[]}
 */
function gesturesOf({ element, sign, around, role }) {
  if (element instanceof HTMLSelectElement) {
    const open = [...element.options].filter(
      (option) => !option.selected && !option.matches(":disabled, [hidden]"),
    );
    return [...new Set(open.map((option) => option.label))]
      .slice(0, MOST_OPTIONS)
      .map((select) => ({ select }));
  }
  if (element.matches("input[type=file]")) return ["upload"];
  if (sign === "editable" || isTextField(element)) {
    return element.getAttribute("role") === "combobox" ? ["fill", "click"] : ["fill"];
  }
  const handle = DRAG_CURSOR.test(around.cursor);
  const draggable =
    handle ||
    sign === "surface" ||
    role === "slider" ||
    element.getAttribute("draggable") === "true";
  return [
    ...(handle && sign === "pointer" && !listensFor(element, ["click"]) ? [] : ["click"]),
    ...(draggable ? ["drag"] : []),
    ...(listensFor(element, ["dblclick"]) ? ["double-click"] : []),
    ...(listensFor(element, ["contextmenu"]) ? ["right-click"] : []),
  ];
}

/**
 * The address that a link or submit button leads to.
 * @param {Element} element
 */
function destinationOf(element) {
  const written = isSubmit(element)
    ? (element.getAttribute("formaction") ?? formOf(element)?.getAttribute("action"))
    : element.closest("a[href]")?.getAttribute("href");
  if (!written || /^\s*(#$|javascript:)/i.test(written)) return undefined;
  return URL.parse(written, document.baseURI)?.href;
}

/**
 * The texts, besides name and destination, that filters are matched against.
 * @param {Widget} widget
 */
function cluesOf({ element, around }) {
  const clues = [];
  for (let part = /** @type {Element | null} */ (element); part; part = hostOf(part)) {
    for (const key of ["id", "name", "title"]) clues.push(part.getAttribute(key));
  }
  if (isSubmit(element) || element.matches("a, button"))
    clues.push(tidy(element.textContent).slice(0, 200));
  if (element instanceof HTMLLabelElement) clues.push(element.control?.id);
  // A click on a part of a control is a click on the control.
  if (around.owner?.sign === "control") clues.push(accessibleName(around.owner.element, true));
  return clues.filter(Boolean);
}

/**
 * For each widget, the id of the nearest element around it that holds other widgets too: its
 * toolbar, palette or table.
 * @param {Iterable<Element>} elements
 */
function findAreas(elements) {
  /** @type {Map<Element, number>} */
  const sizes = new Map();
  for (const element of elements) {
    for (let area = parentOf(element); area; area = parentOf(area)) {
      const size = sizes.get(area) ?? 0;
      sizes.set(area, size + 1);
      // Everything further out has been counted twice already.
      if (size >= 2) break;
    }
  }
  return (/** @type {Element} */ element) => {
    const area = closest(
      parentOf(element),
      (other) => (sizes.get(other) ?? 0) > 1 && stableId(other) !== "",
    );
    return area ? stableId(area) : "";
  };
}

/**
 * Names every widget, and numbers those that share a role and name as `getByRole` would.
 * @param {Iterable<Widget>} widgets
 */
function nameWidgets(widgets) {
  /** @type {Map<Element, {name: string, twins: Element[], nth?: number}>} */
  const names = new Map();
  /** @type {Map<string, Element[]>} */
  const alike = new Map();
  for (const { element, role, sign, around, hasInner } of widgets) {
    const byContents =
      sign === "control" && (PRESSED_ROLES.has(role) || element.localName === "summary");
    // Without a role, the contents are often just an icon, and a title says more.
    const informal = (sign === "pointer" || sign === "listener") && !hasInner;
    const name = accessibleName(element, byContents) || (informal ? tidy(textInside(element)) : "");
    const key = `${role} ${name}`;
    const twins = alike.get(key) ?? [];
    const nth = sign === "control" && !around.unlisted ? twins.push(element) - 1 : undefined;
    alike.set(key, twins);
    names.set(element, { name, twins, nth });
  }
  return names;
}

/** @param {HTMLFormElement} form */
function formName(form) {
  return (
    stableId(form) || form.getAttribute("name") || `form-${formNumbers(document).get(form) ?? 0}`
  );
}

/**
 * The widgets of the last snapshot, which the driver refers to by position.
 * @type {{usable: Element[], all: Map<Element, Widget>}}
 */
let current = { usable: [], all: new Map() };

/** @param {string | null} ignore */
function takeSnapshot(ignore) {
  forgetIndexes();
  const { widgets, text } = walkPage(ignore);
  const all = new Map(widgets.map((widget) => [widget.element, widget]));
  const { usable, modal } = usableWidgets(all);
  usable.splice(MOST_WIDGETS);
  current = { usable: usable.map(({ element }) => element), all };
  const [names, areaOf, selectors] = [nameWidgets(widgets), findAreas(all.keys()), new Map()];
  const focused = focusedElement();
  // What is left above a backdrop is a dialog, whether or not it says so.
  const unmarkedDialog = modal && usable.every(({ around }) => !around.dialog);
  const described = usable.map((widget) => {
    const { element, role, sign, around } = widget;
    const { name = "", twins = [], nth } = names.get(element) ?? {};
    const gestures = sign === "frame" ? [] : gesturesOf(widget);
    const typed = gestures[0] === "fill";
    const plainRole = typed ? "textbox" : sign === "surface" ? "canvas" : element.localName;
    const form = formOf(element);
    const byRole = role && name && nth !== undefined;
    const takesEnter =
      typed && element === focused && element.localName !== "textarea" && isFilled(element);
    return {
      role: isSubmit(element) ? "submit" : sign === "control" && role ? role : plainRole,
      name,
      nickname: name ? undefined : nickname(element),
      path: around.ignored ? undefined : `${around.path}${sign === "editable" ? "/textbox" : ""}`,
      look: `${around.path} ${areaOf(element)} ${stableClasses(element)}`,
      form: form ? formName(form) : undefined,
      in_dialog: unmarkedDialog || around.dialog !== null || undefined,
      filled: isFilled(element) || undefined,
      field: typed ? describeField(element, name) : undefined,
      gestures: takesEnter ? [...gestures, { press: "Enter" }] : gestures,
      destination: destinationOf(element),
      clues: cluesOf(widget),
      frame: sign === "frame" ? /** @type {HTMLIFrameElement} */ (element).src : undefined,
      locator: byRole
        ? { role, name, nth: twins.length > 1 ? nth : undefined }
        : { css: cssSelector(element, selectors) },
    };
  });
  return { url: location.href, widgets: described, text };
}

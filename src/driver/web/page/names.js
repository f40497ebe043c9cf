// Roles and accessible names after ARIA, as Playwright's `getByRole` understands them, and the
// other ways in which a widget is described.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article",
  aside: "complementary",
  button: "button",
  dialog: "dialog",
  details: "group",
  fieldset: "group",
  footer: "contentinfo",
  form: "form",
  header: "banner",
  li: "listitem",
  main: "main",
  menu: "list",
  nav: "navigation",
  ol: "list",
  table: "table",
  td: "cell",
  textarea: "textbox",
  th: "columnheader",
  tr: "row",
  ul: "list",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
/** Roles that are named by their contents. */
const PRESSED_ROLES = new Set([
  "button",
  "checkbox",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "switch",
  "tab",
  "treeitem",
]);
/** Roles whose contents are a value, which must not name them. */
const VALUE_ROLES = new Set(["combobox", "searchbox", "slider", "spinbutton", "textbox"]);
/** Classes that come and go, or that a build generates. */
const UNSTABLE_CLASS =
  /activ|select|focus|hover|open|expanded|collapsed|current|pressed|checked|disabled|empty|odd|even|highlight|^(is|has|ng)-/i;

/** @param {string | null | undefined} text */
const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/**
 * The parent as rendered, through slots and shadow roots.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? hostOf(element);
}

/** @param {Element} element */
function hostOf(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? root.host : null;
}

/** @param {Element} element */
const shadowOf = (element) => shadowRoots.get(element) ?? element.shadowRoot;

/**
 * The children as rendered.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * @param {Element} element
 * @returns {string} Empty if it has none.
 */
function ariaRole(element) {
  const explicit = element.getAttribute("role")?.trim().split(" ")[0];
  if (explicit && explicit !== "none" && explicit !== "presentation") return explicit;
  if (element instanceof HTMLInputElement) {
    return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  }
  if (element instanceof HTMLSelectElement) {
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  }
  if (element.localName === "a") return element.hasAttribute("href") ? "link" : "";
  return Object.hasOwn(TAG_ROLES, element.localName) ? TAG_ROLES[element.localName] : "";
}

/** Looking up generated content is slow, and it rarely changes. @type {WeakMap<Element, string[]>} */
const generatedTexts = new WeakMap();

/** @param {Element} element */
function generatedText(element) {
  const texts =
    generatedTexts.get(element) ??
    ["::before", "::after"].map(
      (side) => /"([^"]*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "",
    );
  generatedTexts.set(element, texts);
  return texts;
}

/**
 * The text inside `element`, without that of `except` or of fields.
 * @param {Element} element
 * @param {Element} [except]
 * @returns {string}
 */
function textInside(element, except) {
  const [before, behind] = generatedText(element);
  let text = before;
  for (const child of childrenOf(element)) {
    if (text.length > 200) break;
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child === except) continue;
    if (child.matches("[aria-hidden=true], [contenteditable], select, textarea, style, script"))
      continue;
    const { display, visibility } = getComputedStyle(child);
    if (display === "none" || visibility !== "visible") continue;
    const gap = display === "inline" && child.localName !== "br" ? "" : " ";
    const own = child.getAttribute("aria-label") || child.getAttribute("alt");
    text += gap + (own || textInside(child, except) || child.getAttribute("title") || "") + gap;
  }
  return text + behind;
}

/**
 * @param {Element} element
 * @param {boolean} fromContents
 */
function accessibleName(element, fromContents) {
  const root = /** @type {Document} */ (element.getRootNode());
  const textOf = (/** @type {Element | null} */ label) => (label ? textInside(label, element) : "");
  const isButton = element.matches("input:is([type=button], [type=submit], [type=reset])");
  const labels = element.matches("input, select, textarea, button")
    ? labelsByControl(root).get(element)
    : null;
  return (
    tidy(
      element
        .getAttribute("aria-labelledby")
        ?.split(" ")
        .map((id) => textOf(root.getElementById(id)))
        .join(" "),
    ) ||
    tidy(element.getAttribute("aria-label")) ||
    tidy(isButton ? element.getAttribute("value") : element.getAttribute("alt")) ||
    tidy((labels ?? []).map(textOf).join(" ")) ||
    tidy(fromContents ? textInside(element) : "") ||
    tidy(element.getAttribute("title")) ||
    tidy(element.getAttribute("placeholder"))
  );
}

/**
 * The element's id, unless it looks generated.
 * @param {Element} element
 */
function stableId(element) {
  const id = element.getAttribute("id") ?? "";
  return /^[a-z_][a-z_-]*$/i.test(id) ? id : "";
}

/** @param {Element} element */
function stableClasses(element) {
  const classes = element.getAttribute("class")?.split(/\s+/) ?? [];
  return classes
    .filter((name) => name && !UNSTABLE_CLASS.test(name))
    .map((name) => name.replace(/\d+/g, ""));
}

/**
 * What to call a widget that has no name. The parts of a web component go by the component's.
 * @param {Element} element
 */
function nickname(element) {
  const host = hostOf(element);
  const own = stableId(element) || element.getAttribute("name");
  const hosts = host && (host.getAttribute("title") || stableId(host));
  return own || hosts || stableClasses(element)[0] || element.localName;
}

/**
 * A selector in Playwright's dialect, where `>` also enters a shadow root.
 * @param {Element} element
 * @param {Map<Element, string>} known Selectors that were made for this snapshot.
 * @returns {string}
 */
function cssSelector(element, known) {
  let selector = known.get(element);
  if (selector) return selector;
  const [id, host] = [stableId(element), hostOf(element)];
  const parent = element.parentElement ?? host;
  if (id && /** @type {Document} */ (element.getRootNode()).getElementById(id) === element) {
    selector = host ? `${cssSelector(host, known)} #${id}` : `#${id}`;
  } else if (!parent || element === document.body) {
    selector = element.localName;
  } else {
    const position = positions(/** @type {ParentNode} */ (element.parentNode)).get(element);
    selector = `${cssSelector(parent, known)} > ${CSS.escape(element.localName)}:nth-child(${position})`;
  }
  known.set(element, selector);
  return selector;
}

// Look-ups for which the browser would walk the page, or a row of siblings, once for each widget.
// They hold for one snapshot.

/** @type {Map<unknown, unknown>[]} */
const indexes = [];

const forgetIndexes = () => indexes.forEach((index) => index.clear());

/**
 * `make`, which is then called once for each key.
 * @template Key, Value
 * @param {(key: Key) => Value} make
 * @returns {(key: Key) => Value}
 */
function indexed(make) {
  const known = new Map();
  indexes.push(known);
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key);
}

/**
 * Each element's number in a list, from 1.
 * @param {Iterable<Element>} elements
 */
const numbered = (elements) => new Map([...elements].map((element, at) => [element, at + 1]));

const positions = indexed((/** @type {ParentNode} */ parent) => numbered(parent.children));

const formNumbers = indexed((/** @type {Document} */ root) => numbered(root.forms));

const labelsByControl = indexed((/** @type {ParentNode} */ root) => {
  /** @type {Map<Element, Element[]>} */
  const labels = new Map();
  for (const label of root.querySelectorAll("label")) {
    const { control } = label;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});

// Describing the page, and bringing it in line. Strings always become text, never markup.

const PROPERTIES = new Set(["value", "checked"]);
const NOT_ATTRIBUTES = new Set(["key", "mounted"]);
const drawn = new WeakMap();

export const byId = (id) => document.getElementById(id);

/**
 * Describes an element. One with another `key` is another element. `mounted` is called with
 * it when it is new.
 */
export const h = (name, attributes = {}, ...children) => ({ name, attributes, children });

/** Changes only what differs, so that focus, selection and scrolling stay. */
export function draw(parent, children) {
  const afterwards = [];
  drawChildren(parent, children, afterwards);
  for (const callback of afterwards) callback();
}

function drawChildren(parent, children, afterwards) {
  let node = parent.firstChild;
  for (const child of [children].flat(Infinity)) {
    // An absent child keeps its place as empty text, or its siblings would shift.
    const current = child?.name ? drawElement(node, child, afterwards) : drawText(node, child || "");
    if (!node) parent.append(current);
    else if (current !== node) node.replaceWith(current);
    node = current.nextSibling;
  }
  while (node?.nextSibling) node.nextSibling.remove();
  node?.remove();
}

function drawText(node, text) {
  if (!(node instanceof Text)) return new Text(text);
  if (node.data !== text) node.data = text;
  return node;
}

function drawElement(node, { name, attributes, children }, afterwards) {
  const kept = node?.localName === name && drawn.get(node)?.key === attributes.key;
  const element = kept ? node : document.createElement(name);
  const before = drawn.get(element) ?? {};
  drawn.set(element, attributes);
  drawChildren(element, children, afterwards);
  for (const key of Object.keys({ ...before, ...attributes })) {
    const value = attributes[key];
    // A handler that returned false would cancel its event.
    if (key.startsWith("on")) element[key] = value && ((event) => void value(event));
    else if (PROPERTIES.has(key)) {
      if (element[key] !== value) element[key] = value ?? null;
    } else if (value !== before[key] && !NOT_ATTRIBUTES.has(key)) {
      if (value === false || value == null) element.removeAttribute(key);
      else element.setAttribute(key, value);
    }
  }
  if (!kept && attributes.mounted) afterwards.push(() => attributes.mounted(element));
  return element;
}

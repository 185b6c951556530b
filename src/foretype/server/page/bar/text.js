/**
 * Set an element's text without removing a node. Chromium ends an undo step whenever any node
 * leaves the document, so `textContent` at each key would make undo go letter by letter.
 */
export function setText(element, text) {
  const node = element.firstChild ?? element.appendChild(new Text());
  if (node.data !== text) node.data = text;
}

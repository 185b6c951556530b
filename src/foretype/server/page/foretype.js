// The one script that another page needs. It defines <foretype-bar for="ID">, and gives a bar
// to each <textarea data-foretype>.

import { SuggestionBar } from "./bar/element.js";

const styles = Object.assign(document.createElement("link"), {
  rel: "stylesheet",
  href: new URL("bar/bar.css", import.meta.url),
});
document.head.prepend(styles); // first, so that the host page's own rules win

customElements.define("foretype-bar", SuggestionBar);

for (const [index, box] of document.querySelectorAll("textarea[data-foretype]").entries()) {
  box.id ||= `foretype-box-${index}`;
  const bar = document.createElement("foretype-bar");
  bar.setAttribute("for", box.id);
  box.after(bar);
}

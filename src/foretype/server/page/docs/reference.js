// The OpenAPI document as a page to try requests in. FastAPI's own needs a CDN.

import { make, note } from "../app/dom.js";
import { call } from "../bar/api.js";

const { paths, components } = await (await fetch("../openapi.json")).json();

function operation(path, method, { description, requestBody }) {
  const reference = requestBody?.content["application/json"].schema.$ref;
  const schema = components.schemas[reference?.split("/").at(-1)];
  const fields = Object.entries(schema?.properties ?? {}).flatMap(([name, field]) => [
    make("dt", {}, name),
    note(field.description, "dd"),
  ]);
  const body =
    schema &&
    make("input", { ariaLabel: "Request body", value: JSON.stringify(schema.examples[0]) });
  const answer = make("pre", { role: "status" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      answer.textContent = JSON.stringify(
        await call(path.replace("/api/", ""), body && JSON.parse(body.value)),
        null,
        2,
      );
    } catch (error) {
      answer.textContent = error.message;
    }
  };
  return make(
    "form",
    { className: "card stack", onsubmit },
    make("h2", {}, `${method.toUpperCase()} ${path}`),
    make("p", {}, description),
    schema && make("dl", {}, ...fields),
    make("div", { className: "row" }, body, make("button", {}, "Send")),
    answer,
  );
}

for (const [path, methods] of Object.entries(paths)) {
  for (const [method, details] of Object.entries(methods)) {
    document.querySelector("main").append(operation(path, method, details));
  }
}

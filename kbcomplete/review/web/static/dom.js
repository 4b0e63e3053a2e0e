// Builds elements. A string always becomes a text node, so captions and notes are never markup.

export const one = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function table(titles, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", titles), rows.map((cells) => row("td", cells)));
}

export function say(text, kind = "") {
  Object.assign(one("#status"), { textContent: text, className: kind });
}

// Opens a dialog with these values in its form. It stays open and shows why if `use` refuses them.
export function ask(dialog, values, focused, use) {
  const form = dialog.querySelector("form");
  const complaint = form.querySelector("[role=alert]");
  for (const field of [...form.elements].filter((field) => field.name)) {
    const value = values[field.name] ?? "";
    if (!field.multiple) field.value = value;
    else for (const option of field.options) option.selected = [value].flat().includes(option.value);
  }
  complaint.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await use(new FormData(form));
      dialog.close();
    } catch (error) {
      complaint.textContent = error.message;
    }
  };
  // A list of options would otherwise keep Enter for itself.
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "SELECT") return;
    event.preventDefault();
    form.requestSubmit();
  };
  dialog.showModal();
  form.elements[focused].focus();
  form.elements[focused].select?.();
}

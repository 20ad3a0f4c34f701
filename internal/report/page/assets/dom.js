// Users' text enters the page only through these helpers, and so only as text nodes.

const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent) ?? [];
const comma = (n) => n.toLocaleString("en-US");
const count = (n, noun) => `${comma(n)} ${noun}${n === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

document.body.classList.add("live");

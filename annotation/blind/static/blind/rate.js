// The keyboard, and word of a failed submit. The pages work without this file.
"use strict";

let current = 0;
let lastChosen;

const form = () => document.getElementById("rating");
const questions = () => [...document.querySelectorAll("#rating .question")];
const unanswered = () => questions().findIndex((question) => !question.querySelector(":checked"));

function moveTo(index, { scroll = true } = {}) {
  const all = questions();
  current = Math.max(0, Math.min(index, all.length));
  all.forEach((question, place) => question.classList.toggle("current", place === current));
  // An unanswered question takes the focus itself: on its first choice, Space would pick that.
  const target = all[current]?.querySelector(":checked") ?? all[current];
  (target ?? form().querySelector("button")).focus({ preventScroll: !scroll });
}

function begin() {
  if (form()) moveTo(Math.max(0, unanswered()), { scroll: false });
  else document.getElementById("screen").focus();
}

function choose(key) {
  const inputs = [...(questions()[current]?.querySelectorAll("input") ?? [])];
  const input = inputs.find((each) => each.dataset.key === key);
  // Someone who types 1 and then 0 means the 10 of the question that they have just left.
  const ten = key === "0" && lastChosen?.value === "1" && lastChosen.closest(".question").querySelector("[value='10']");
  lastChosen = input;
  if (!input && !ten) return false;
  (input ?? ten).checked = true;
  if (input) moveTo(current + 1);
  return true;
}

function turnPage(direction) {
  const panes = [...document.querySelectorAll(".text")];
  const room = (pane) => (direction > 0 ? pane.scrollHeight - pane.clientHeight - pane.scrollTop : pane.scrollTop);
  const pane = (direction > 0 ? panes : panes.reverse()).find((each) => room(each) > 1);
  pane?.scrollBy({ top: direction * pane.clientHeight * 0.85 });
  return Boolean(pane);
}

function submit() {
  if (unanswered() >= 0) moveTo(unanswered());
  if (form().reportValidity()) form().requestSubmit();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const elsewhere = event.target.closest("a, summary, button:not(.primary)");
  if (!form()) {
    if (event.key === "Enter" && !elsewhere) document.querySelector("[data-enter]")?.click();
    return;
  }
  const reading = event.target.closest(".text");
  let handled = true;
  if (event.key === "Enter" && !elsewhere) event.repeat || submit();
  else if (event.key.startsWith("Page") && !reading) handled = turnPage(event.key === "PageUp" ? -1 : 1);
  else if (event.key === " " && event.target.matches(".question")) handled = turnPage(event.shiftKey ? -1 : 1);
  else if (event.key === "ArrowDown" && !reading) moveTo(current + 1);
  else if ((event.key === "ArrowUp" && !reading) || event.key === "Backspace") moveTo(current - 1);
  // A key held down would otherwise answer every question. Digits go by their place, for AZERTY keyboards.
  else handled = !event.repeat && choose(/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase());
  if (handled) event.preventDefault();
});

document.addEventListener("focusin", (event) => {
  const index = questions().indexOf(event.target.closest(".question"));
  if (index < 0) return;
  current = index;
  questions().forEach((question, place) => question.classList.toggle("current", place === index));
});

// After a click, the next key belongs to the next question. Arrow keys also send clicks, with no pointer.
document.addEventListener("click", (event) => {
  const index = questions().indexOf(event.target.closest(".question"));
  if (index >= 0 && event.target.matches("input") && event.detail > 0) moveTo(index + 1, { scroll: false });
});

for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, () => document.getElementById("unsent")?.removeAttribute("hidden"));
}
document.addEventListener("htmx:afterSwap", begin);
begin();

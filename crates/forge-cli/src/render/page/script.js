"use strict";

// Searches the trace. Every word must be somewhere in a row, and the row must have a chosen status.
function enableSearch(table) {
  const rows = [...table.tBodies[0].rows];
  const buttons = [...document.querySelectorAll(".controls button")];
  const [search, more, found] = ["search", "more", "found"].map((id) => document.getElementById(id));
  const page = Number(table.dataset.page);
  const fold = (text) => text.normalize("NFC").toLowerCase();
  let texts;
  let limit = page;

  function show() {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const chosen = buttons.filter((it) => it.ariaPressed === "true").map((it) => it.value);
    if (words.length) texts ??= rows.map((row) => fold(row.textContent));
    let matches = 0;
    rows.forEach((row, at) => {
      const fits =
        (!chosen.length || chosen.includes(row.dataset.status)) &&
        words.every((word) => texts[at].includes(word));
      const hidden = !fits || ++matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
      if (hidden) return;
      for (const rest of row.querySelectorAll("details")) {
        rest.open = words.some((word) => fold(rest.lastChild.textContent).includes(word));
      }
    });
    const all = `${rows.length} requirement${rows.length === 1 ? "" : "s"}`;
    const shown = matches > limit ? `; the first ${limit} are shown` : "";
    found.textContent = (words.length || chosen.length ? `${matches} of ${all}` : all) + shown;
    more.hidden = matches <= limit;
  }

  const showFirst = (count) => {
    limit = count;
    show();
  };
  search.addEventListener("input", () => showFirst(page));
  more.addEventListener("click", () => showFirst(limit * 4));
  for (const button of buttons) {
    button.addEventListener("click", () => {
      button.ariaPressed = String(button.ariaPressed !== "true");
      showFirst(page);
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener("beforeprint", () => showFirst(Infinity));
  for (const part of document.querySelectorAll(".controls, .paging")) part.hidden = false;
  show();
}

// Not every browser opens the fold around a link's target.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.closest("details");
  if (!fold || fold.open) return;
  fold.open = true;
  target.scrollIntoView();
}

document.querySelectorAll(".requirements").forEach(enableSearch);
addEventListener("hashchange", reveal);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((it) => (it.open = true)));
reveal();

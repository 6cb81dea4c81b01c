// Searches names at once, and then the text of each file as it arrives.
/* global LONGEST_LINE, byId, findingLink, hasWords, html, load, notice, placeName, placeOf, program, prose, show,
   sourceLink */
/* exported onSearchKey, openSearch, runSearch */

const MOST_NAMES = 8;
const MOST_LINES = 60;
const SHORTEST_TEXT = 3;
const search = {round: 0};

function result(href, kind, title, detail) {
  return html("a.result", {href, click: () => byId("search").close()},
    html("small.faint", {}, kind), html("span.title", {}, title), html("small.faint", {}, detail));
}

function best(items, textOf, query) {
  const rank = (item) => textOf(item).length + (textOf(item).toLowerCase().startsWith(query.toLowerCase()) ? 0 : 1000);
  return items.filter((item) => hasWords(textOf(item), query)).sort((a, b) => rank(a) - rank(b)).slice(0, MOST_NAMES);
}

// "parse.c:88" goes to a line.
function nameResults(query) {
  const [, path = query, line] = /^(.+):(\d+)$/.exec(query) || [];
  return [
    best(program.shownFunctions, (item) => item.name, query)
      .map((item) => result(sourceLink(item.at), "function", html("code", {}, item.name), placeName(item.at))),
    best(program.shownFiles, (file) => file.path, path)
      .map((file) => result(sourceLink([file.id, Math.min(line || 1, file.lines)]), "file", file.path,
        line && `line ${line}`)),
    best(program.active, (item) => `${item.kind} ${item.message}`, query)
      .map((item) => result(findingLink(item), "finding", prose(item.message), placeName(placeOf(item)))),
  ];
}

function moveChoice(step) {
  const all = [...byId("results").querySelectorAll(".result")];
  const next = all[Math.max(0, all.findIndex((node) => node.matches(".chosen")) + step)];
  if (next) {
    all.forEach((node) => node.classList.toggle("chosen", node === next));
    next.scrollIntoView({block: "nearest"});
  }
}

async function addTextResults(query, isStale) {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  let left = MOST_LINES;
  for (const {id} of program.shownFiles) {
    const {lines} = await load("file", id);
    for (let i = 0; i < lines.length && !isStale(); i++) {
      if (!pattern.test(lines[i])) {
        continue;
      }
      if (!left--) {
        byId("results").append(notice(`Only the first ${MOST_LINES} lines are listed.`));
        return;
      }
      byId("results").append(result(sourceLink([id, i + 1]), "text",
        html("code", {}, lines[i].trim().slice(0, LONGEST_LINE)), placeName([id, i + 1])));
      moveChoice(0);
    }
  }
}

async function runSearch() {
  const round = ++search.round;
  const query = byId("query").value.trim();
  show(byId("results"), query && nameResults(query));
  moveChoice(0);
  if (query.length >= SHORTEST_TEXT) {
    await addTextResults(query, () => round !== search.round);
  }
  if (query && round === search.round && !byId("results").firstChild) {
    show(byId("results"), notice("Nothing matches."));
  }
}

function openSearch() {
  byId("search").showModal();
  byId("query").select();
}

function onSearchKey(event) {
  const chosen = byId("results").querySelector(".chosen");
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    moveChoice(event.key === "ArrowDown" ? 1 : -1);
  } else if (event.key === "Enter" && chosen) {
    chosen.click();
  } else {
    return;
  }
  event.preventDefault();
}

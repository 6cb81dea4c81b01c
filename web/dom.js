// Builds elements. Strings always become text nodes, so the user's source can never be markup.
/* exported byId, counted, fill, html, notice, number, present, prose, show, svg, virtualList */

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes || {})) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value || value === 0) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...present(children));
  return node;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

// `tag` may carry classes, as in "span.faint". Children that are false, null or "" are left out.
function html(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = fill(document.createElement(name), attributes, children);
  node.classList.add(...classes.filter(Boolean));
  return node;
}

function svg(name, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function show(node, ...children) {
  node.replaceChildren(...present(children));
}

function number(value) {
  return value.toLocaleString("en");
}

function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

// A message, with what it puts in backquotes as code.
function prose(text) {
  return text.split("`").map((piece, i) => (i % 2 ? html("code.quoted", {}, piece) : piece));
}

function notice(...children) {
  return html("p.notice", {}, children);
}

// A scrolling list that holds only the rows in sight, so its length costs nothing.
function virtualList(className, count, rowHeight, makeRow) {
  const SPARE_ROWS = 15;
  const rows = html("div.rows");
  const canvas = html("div.canvas", {style: `height: ${count * rowHeight}px`}, rows);
  const node = html(`div.scroller.${className}`, {tabindex: 0}, canvas);
  let made = new Map();
  function draw() {
    const first = Math.max(0, Math.floor(node.scrollTop / rowHeight) - SPARE_ROWS);
    const end = Math.min(count, first + Math.ceil(window.innerHeight / rowHeight) + 2 * SPARE_ROWS);
    const wanted = new Map();
    for (let i = first; i < end; i++) {
      wanted.set(i, made.get(i) || makeRow(i));
    }
    // Rows that stay are not touched, which keeps the focus and selected text.
    made.forEach((row, i) => wanted.has(i) || row.remove());
    const staying = [...made.keys()].find((i) => wanted.has(i));
    const added = [...wanted].filter(([i]) => !made.has(i));
    rows.prepend(...added.filter(([i]) => i < staying).map(([, row]) => row));
    rows.append(...added.filter(([i]) => !(i < staying)).map(([, row]) => row));
    rows.style.top = `${first * rowHeight}px`;
    made = wanted;
  }
  function redraw() {
    made.clear();
    rows.replaceChildren();
    draw();
  }
  function reveal(index) {
    const offset = index * rowHeight - node.scrollTop;
    const last = node.clientHeight - 2 * rowHeight;
    if (offset < -rowHeight || offset > last + 2 * rowHeight) {
      node.scrollTop += offset - node.clientHeight / 3;
    } else {
      node.scrollTop += Math.min(0, offset - rowHeight) + Math.max(0, offset - last);
    }
    redraw();
  }
  node.addEventListener("scroll", draw);
  draw();
  return {node, redraw, reveal};
}

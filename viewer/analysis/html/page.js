"use strict";
// Links to the sections, sorting, folding of trees, and saving of charts.

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function download(name, href) {
  Object.assign(document.createElement("a"), {download: name, href}).click();
}

function sortBy(table, heading) {
  const isFigure = heading.classList.contains("figure");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isFigure;
  const cell = row => row.cells[heading.cellIndex];
  const figure = row => Number(cell(row).dataset.value ?? -Number.MAX_VALUE);
  const order = isFigure ? (a, b) => figure(a) - figure(b)
                         : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent);

  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  for (const row of [...table.tBodies[0].rows].sort((a, b) => descending ? order(b, a) : order(a, b)))
    table.tBodies[0].append(row);
}

function foldTree(table) {
  const rows = [...table.tBodies[0].rows];
  const depth = row => Number(row.dataset.depth);
  const refresh = () => {
    let closedAt = Infinity;
    for (const row of rows) {
      row.hidden = depth(row) > closedAt;
      if (!row.hidden) closedAt = row.ariaExpanded === "false" ? depth(row) : Infinity;
    }
  };
  // The first path is the heaviest, and starts open.
  rows.forEach((row, i) => {
    if (rows[i + 1] && depth(rows[i + 1]) > depth(row)) row.ariaExpanded = depth(row) === i;
  });
  table.tBodies[0].onclick = event => {
    const row = event.target.closest("tr[aria-expanded]");
    if (row) row.ariaExpanded = row.ariaExpanded === "false";
    refresh();
  };
  refresh();
}

function offerToSave(figure) {
  const svg = figure.querySelector("svg");
  const name = svg.getAttribute("aria-label");
  const source = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
  const savePng = () => {
    const image = Object.assign(new Image(), {src: source});
    image.onload = () => {
      const {width, height} = svg.viewBox.baseVal;
      const canvas = Object.assign(document.createElement("canvas"), {width: 2 * width, height: 2 * height});
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      download(name + ".png", canvas.toDataURL());
    };
  };
  const tools = element(figure, "div", {className: "tools"});
  element(tools, "button", {textContent: "PNG", onclick: savePng});
  element(tools, "button", {textContent: "SVG", onclick: () => download(name + ".svg", source)});
}

// A finding names a view, which may be a section here.
function linkFinding(paragraph) {
  const view = paragraph.textContent;
  const section = [...document.querySelectorAll("h2[data-views]")]
      .find(heading => heading.dataset.views.split(" ").includes(view.split(" ")[0]));
  paragraph.textContent = "";
  if (section) element(paragraph, "a", {href: "#" + section.id, textContent: section.textContent});
  element(paragraph, "code", {textContent: "sonde report FILE " + view});
}

document.querySelectorAll("h2").forEach((heading, i) => {
  heading.id = "section" + i;
  element(document.querySelector("nav"), "a", {href: "#" + heading.id, textContent: heading.textContent});
});
for (const table of document.querySelectorAll("table:not(.tree)"))
  table.tHead.onclick = event => sortBy(table, event.target.closest("th"));
document.querySelectorAll("table.tree").forEach(foldTree);
document.querySelectorAll("figure").forEach(offerToSave);
document.querySelectorAll(".finding .view").forEach(linkFinding);

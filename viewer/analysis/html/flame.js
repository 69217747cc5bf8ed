"use strict";
// Draws each flame graph from the data that flame.c wrote. The canvas holds only the visible rows,
// since browsers limit its height.

const ROW = 18;
const COLOURS = {inlined: "#86d3d0", jvm: "#e3d26f", native: "#ee9a94", kernel: "#f2b263",
                 note: "#d0cfd4", thread: "#b9c7e2"};
const UNITS = {ns: [1000, " ns", " µs", " ms", " s"], bytes: [1024, " B", " KB", " MB", " GB", " TB"]};

function amount(value, unit) {
  if (!unit) return value.toLocaleString("en");
  const [step, ...names] = UNITS[unit];
  let i = 0;
  for (; Math.abs(value) >= step && i < names.length - 1; i++) value /= step;
  return Number(value.toPrecision(3)) + names[i];
}

// Returns the frames in preorder, each placed after its siblings of earlier names.
function readFrames(data) {
  const path = [];
  const frames = data.frames.map(([depth, name, kind, width, before]) => {
    const frame = {depth, name: data.texts[name], kind: data.texts[kind], width, before,
                   parent: path[depth - 1], children: []};
    frame.parent?.children.push(frame);
    return path[depth] = frame;
  });
  Object.assign(frames[0], {name: "all", kind: "note", left: 0, before: data.before,
                            width: frames[0].children.reduce((sum, child) => sum + child.width, 0)});
  for (const frame of frames) {
    let left = frame.left;
    for (const child of frame.children.sort((a, b) => a.name < b.name ? -1 : 1)) {
      child.left = left;
      left += child.width;
    }
  }
  return frames;
}

class FlameGraph {
  constructor(box) {
    this.data = JSON.parse(box.firstElementChild.textContent);
    this.frames = readFrames(this.data);
    this.root = this.focus = this.frames[0];

    const tools = element(box, "div", {className: "tools"});
    this.search = element(tools, "input", {type: "search", placeholder: "Search methods",
                                           ariaLabel: "Search methods", oninput: () => this.find()});
    element(tools, "button", {textContent: "Reset zoom", onclick: () => this.zoom(this.root)});
    this.status = element(tools, "output");
    element(tools, "button", {textContent: "PNG", onclick: () => download("flame-graph.png", this.canvas.toDataURL())});
    this.pane = element(box, "div", {className: "pane", onscroll: () => this.draw()});
    this.sheet = element(this.pane, "div");
    this.canvas = element(this.sheet, "canvas", {
      onclick: event => this.zoom(this.frameAt(event) ?? this.focus),
      onmousemove: event => this.describe(this.frameAt(event)),
      onmouseleave: () => this.describe(),
    });
    addEventListener("resize", () => this.draw());
    addEventListener("keydown", event => event.key === "Escape" && this.zoom(this.root));
    this.zoom(this.root);
  }

  // A match within a match adds nothing to the share.
  find() {
    const text = this.search.value.toLowerCase();
    this.matched = 0;
    for (const frame of this.frames.slice(1)) {
      frame.missed = !frame.name.toLowerCase().includes(text);
      frame.covered = !frame.missed || frame.parent.covered;
      if (!frame.missed && !frame.parent.covered) this.matched += frame.width;
    }
    this.describe();
    this.draw();
  }

  zoom(focus) {
    this.focus = focus;
    this.shown = [];
    for (let frame = focus.parent; frame; frame = frame.parent) this.shown.push(frame);
    for (const pending = [focus]; pending.length;) {
      const frame = pending.pop();
      this.shown.push(frame);
      for (const child of frame.children)
        if (child.width * screen.width * 2 >= focus.width) pending.push(child);
    }
    this.rows = this.shown.reduce((most, frame) => Math.max(most, frame.depth + 1), 0);
    this.sheet.style.height = this.rows * ROW + "px";
    this.describe();
    this.draw();
  }

  place(frame) {
    const scale = this.canvas.clientWidth / this.focus.width;
    const above = frame.depth < this.focus.depth;
    return {x: above ? 0 : (frame.left - this.focus.left) * scale,
            y: frame.depth * ROW - this.pane.scrollTop,
            width: (above ? this.focus.width : frame.width) * scale};
  }

  frameAt({offsetX, offsetY}) {
    return this.shown.find(frame => {
      const {x, y, width} = this.place(frame);
      return offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + ROW;
    });
  }

  describe(frame) {
    const {unit, compared} = this.data;
    const size = width => `${amount(width, unit)}, ${(100 * width / this.root.width).toFixed(1)}%`;
    if (frame)
      this.status.value = `${size(frame.width)}${compared ? `, was ${amount(frame.before, unit)}` : ""}: ${frame.name}`;
    else if (this.search.value)
      this.status.value = `Matches: ${size(this.matched)}`;
    else if (this.focus !== this.root)
      this.status.value = `Zoomed to ${this.focus.name}: ${size(this.focus.width)}`;
    else
      this.status.value = (compared ? "Red grew and blue shrank. " : "") + "Click a frame to zoom.";
  }

  colour(frame) {
    if (!this.data.compared) return COLOURS[frame.kind] ?? "#8fd18a";
    const change = (frame.width - frame.before) / Math.max(frame.width, frame.before);
    return `hsl(${change > 0 ? 4 : 212} ${Math.min(Math.abs(change) * 400, 85)}% ${88 - 22 * Math.abs(change)}%)`;
  }

  drawLabel(context, frame, x, y, width) {
    const fits = Math.floor((width - 6) / 6.5);
    const short = frame.kind in COLOURS && frame.kind !== "inlined" ? frame.name : frame.name.split(".").slice(-2).join(".");
    const label = frame.name.length <= fits ? frame.name : short.length <= fits ? short : short.slice(0, fits - 1) + "…";
    context.fillStyle = "#1e1e1e";
    if (fits >= 3) context.fillText(label, x + 3, y + 13, width - 6);
  }

  draw() {
    const height = Math.min(this.rows * ROW, 560);
    this.canvas.style.height = height + "px";
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;

    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    for (const frame of this.shown) {
      const {x, y, width} = this.place(frame);
      if (y < -ROW || y > height) continue;
      context.globalAlpha = frame.missed ? 0.25 : frame.depth < this.focus.depth ? 0.6 : 1;
      context.fillStyle = this.colour(frame);
      context.fillRect(x, y, width > 2 ? width - 1 : width, ROW - 1);
      this.drawLabel(context, frame, x, y, width);
    }
  }
}

for (const box of document.querySelectorAll(".flame")) new FlameGraph(box);

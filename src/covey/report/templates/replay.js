"use strict";
const { scene, track } = JSON.parse(document.getElementById("data").textContent);
const palette = ["#0072b2", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b52ab", "#999933", "#882255"];
const colour = (robot) => palette[robot % palette.length];
const follows = (robot, frame) => track.place[robot][frame] > 0 && track.mode[robot][frame] !== "lost";
const [floor, slider, play] = ["floor", "time", "play"].map((id) => document.getElementById(id));
const pen = floor.getContext("2d");
const last = track.t.length - 1;
const view = { x: 0, y: 0, scale: 1 };

// Runs of frames [first, last] in which a robot was avoiding.
const avoiding = track.mode.map((modes) => {
  const runs = [];
  modes.forEach((mode, k) => {
    if (mode !== "avoid") return;
    if (modes[k - 1] === "avoid") runs[runs.length - 1][1] = k;
    else runs.push([k, k]);
  });
  return runs;
});

for (const body of scene.bodies) {
  if (body.png) {
    body.image = Object.assign(new Image(), { src: "data:image/png;base64," + body.png, onload: draw });
    continue;
  }
  body.path = new Path2D();
  body.edges.forEach(([ax, ay, bx, by, radius], k) => {
    const before = body.edges[k - 1];
    if (radius) body.path.moveTo(ax + radius, ay);
    if (radius) return body.path.arc(ax, ay, radius, 0, 2 * Math.PI);
    if (!before || before[2] !== ax || before[3] !== ay) body.path.moveTo(ax, ay);
    body.path.lineTo(bx, by);
  });
}

// The fleet's own map. Red says when a cell was first seen, and green whether it is free or a wall.
const explored = scene.map && { ...scene.map, image: document.createElement("canvas") };
if (explored) {
  const source = new Image();
  source.onload = () => {
    const sheet = Object.assign(explored.image, { width: source.width, height: source.height }).getContext("2d");
    sheet.drawImage(source, 0, 0);
    explored.cells = sheet.getImageData(0, 0, source.width, source.height);
    fit();
  };
  source.src = "data:image/png;base64," + explored.png;
}

function drawExplored(time) {
  if (!explored?.cells) return;
  const { data, width, height } = explored.cells, shown = new ImageData(width, height);
  const until = Math.ceil((255 * time) / track.t[last]);
  for (let k = 0; k < data.length; k += 4) {
    if (data[k + 1] && data[k] <= until) shown.data.set(data[k + 1] > 1 ? [0, 60, 90, 255] : [86, 180, 233, 90], k);
  }
  explored.image.getContext("2d").putImageData(shown, 0, 0);
  drawBody(explored, time);
}

const labels = scene.names.map((name, robot) => {
  const item = document.getElementById("robots").appendChild(document.createElement("li"));
  const tag = item.appendChild(document.createElement("b"));
  tag.textContent = name + " ";
  tag.style.color = colour(robot);
  return item.appendChild(document.createElement("span"));
});

function fit() {
  const span = (axis, rows) => {
    const values = rows.flat().concat(scene.waypoints.map((point) => point[axis]));
    if (explored?.cells) {
      const cells = axis ? explored.cells.height : explored.cells.width;
      values.push(explored.origin[axis] + 1, explored.origin[axis] + cells * explored.resolution - 1);
    }
    return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  };
  const [[x0, x1], [y0, y1]] = [span(0, track.x), span(1, track.y)];
  view.scale = Math.min(floor.clientWidth / (x1 - x0 + 3), floor.clientHeight / (y1 - y0 + 3));
  [view.x, view.y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  draw();
}

function stroke(style, pixels, build, dashes = []) {
  pen.beginPath();
  build();
  pen.strokeStyle = style;
  pen.lineWidth = pixels / view.scale;
  pen.setLineDash(dashes.map((length) => length / view.scale));
  pen.stroke();
}

function drawBody(body, time) {
  pen.save();
  if (body.image) {
    pen.translate(body.origin[0], body.origin[1]);
    pen.rotate(body.origin[2]);
    pen.scale(body.resolution, body.resolution);
    pen.imageSmoothingEnabled = false;
    pen.globalAlpha = 0.6;
    pen.drawImage(body.image, 0, 0);
  } else {
    const length = body.speed ? Math.hypot(...body.travel) : 0;
    if (length) {
      const share = 1 - Math.abs(((body.speed * time) / length) % 2 - 1);
      pen.translate(share * body.travel[0], share * body.travel[1]);
    }
    const present = !body.sudden || (body.appeared !== null && time >= body.appeared);
    pen.fillStyle = pen.strokeStyle = body.sudden || body.speed ? "#e69f00" : "#6b7785";
    pen.lineWidth = 1 / view.scale;
    pen.setLineDash(present ? [] : [4 / view.scale]);
    if (present && body.closed) pen.fill(body.path, "evenodd");
    else pen.stroke(body.path);
  }
  pen.restore();
}

function drawTrail(robot, frame) {
  const along = (first, end) => {
    pen.moveTo(track.x[robot][first], track.y[robot][first]);
    for (let k = first; k <= end; k++) pen.lineTo(track.x[robot][k], track.y[robot][k]);
  };
  stroke(colour(robot), 1.2, () => along(0, frame));
  stroke(colour(robot) + "66", 5, () => avoiding[robot].forEach(([a, b]) => along(a, Math.min(b, frame))));
  if (follows(robot, frame)) {
    const [x, y] = [track.slot_x[robot][frame], track.slot_y[robot][frame]];
    stroke(colour(robot), 1.2, () => pen.arc(x, y, 0.3, 0, 2 * Math.PI));
  }
}

function drawRobot(robot, frame) {
  const { back, front, side, wheel_side, wheel_radius, lidar_offset, turret_radius } = scene.robot;
  pen.save();
  pen.translate(track.x[robot][frame], track.y[robot][frame]);
  pen.rotate(track.yaw[robot][frame]);
  pen.fillStyle = "#1f2933";
  pen.fillRect(-wheel_radius, -wheel_side, 2 * wheel_radius, 2 * wheel_side);
  pen.fillStyle = track.mode[robot][frame] === "lost" ? "#9aa5b1" : colour(robot);
  pen.fillRect(back, -side, front - back, 2 * side);
  pen.fillStyle = "#fff";
  pen.beginPath();
  pen.arc(lidar_offset, 0, turret_radius, Math.PI / 2, -Math.PI / 2);
  pen.lineTo(front, 0);
  pen.fill();
  pen.restore();
  const why = track.reason[robot][frame].replaceAll("_", " ");
  labels[robot].textContent = track.mode[robot][frame] + (why ? ` (${why})` : "")
    + (follows(robot, frame) ? `, ${track.error[robot][frame].toFixed(2)} m off` : "")
    + (track.place[robot][frame] || track.mode[robot][frame] === "lost" ? "" : ", leading");
}

function draw() {
  const frame = slider.valueAsNumber, ratio = devicePixelRatio;
  const [width, height] = [floor.clientWidth, floor.clientHeight];
  [floor.width, floor.height] = [width * ratio, height * ratio];
  pen.scale(ratio, ratio);
  pen.save();
  pen.translate(width / 2, height / 2);
  pen.scale(view.scale, -view.scale);
  pen.translate(-view.x, -view.y);
  pen.lineJoin = "round";
  scene.bodies.forEach((body) => drawBody(body, track.t[frame]));
  drawExplored(track.t[frame]);
  for (const [x, y] of scene.waypoints) {
    stroke("#1f2933", 1.5, () => pen.arc(x, y, scene.tolerance, 0, 2 * Math.PI), [3, 3]);
  }
  scene.names.forEach((_, robot) => drawTrail(robot, frame));
  scene.names.forEach((_, robot) => drawRobot(robot, frame));
  pen.restore();
  const metres = 10 ** Math.floor(Math.log10(200 / view.scale));
  pen.fillStyle = "#fffd";
  pen.fillRect(6, height - 34, Math.max(metres * view.scale, 36) + 12, 28);
  pen.fillStyle = "#1f2933";
  pen.font = "12px system-ui, sans-serif";
  pen.fillRect(12, height - 14, metres * view.scale, 2);
  pen.fillText(`${metres} m`, 12, height - 20);
  document.getElementById("clock").textContent = track.t[frame].toFixed(1) + " s";
}

function seek(time) {
  const frame = track.t.findIndex((t) => t >= time);
  slider.value = frame < 0 ? last : frame;
  draw();
}

let playing = null;
function animate(now) {
  playing.time += ((now - (playing.wall ?? now)) / 1000) * document.getElementById("speed").value;
  playing.wall = now;
  seek(playing.time);
  if (slider.valueAsNumber === last) pause();
  else playing.request = requestAnimationFrame(animate);
}
function pause() {
  if (playing) cancelAnimationFrame(playing.request);
  playing = null;
  play.textContent = "Play";
}
play.onclick = () => {
  if (playing) return pause();
  playing = { time: track.t[slider.valueAsNumber % last || 0], request: requestAnimationFrame(animate) };
  play.textContent = "Pause";
};
slider.oninput = () => { pause(); draw(); };
floor.onwheel = (event) => {
  event.preventDefault();
  const before = view.scale;
  view.scale = Math.min(Math.max(before * Math.exp(-event.deltaY / 500), 0.01), 2000);
  view.x += (event.offsetX - floor.clientWidth / 2) * (1 / before - 1 / view.scale);
  view.y -= (event.offsetY - floor.clientHeight / 2) * (1 / before - 1 / view.scale);
  draw();
};
floor.onpointermove = (event) => {
  if (!event.buttons) return;
  view.x -= event.movementX / view.scale;
  view.y += event.movementY / view.scale;
  draw();
};
floor.ondblclick = window.onresize = fit;
slider.max = last;
slider.value = last;
fit();

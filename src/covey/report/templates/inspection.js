"use strict";
const run = JSON.parse(document.getElementById("data").textContent);
const [slider, play] = ["time", "play"].map((id) => document.getElementById(id));
const palette = ["#009e73", "#999933", "#cc79a7", "#7b52ab", "#882255", "#d55e00"];
const count = (n, f) => Array.from({ length: n }, (_, k) => f(k));
const mesh = ([x, y, z], faces, corner) => ({
  type: "mesh3d", x, y, z, flatshading: true, hoverinfo: "skip", lighting: { ambient: 0.8 },
  i: count(faces, (k) => corner(k, 0)), j: count(faces, (k) => corner(k, 1)), k: count(faces, (k) => corner(k, 2)),
});
const solid = { ...mesh(run.solid, run.solid[0].length / 3, (k, n) => 3 * k + n), color: "#d5dbe1" };
const tiles = mesh(run.tiles, 2 * run.seen.length, (k, n) => 4 * (k >> 1) + (n && n + (k % 2)));
const axis = (title, end) => ({ title: { text: title }, range: [0, end] });
const longest = Math.max(...run.size) / 1.6;
const layout = {
  margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: 1, legend: { orientation: "h" },
  scene: {
    xaxis: axis("x", run.size[0]), yaxis: axis("y", run.size[1]), zaxis: axis("z", run.size[2]),
    aspectratio: { x: run.size[0] / longest, y: run.size[1] / longest, z: run.size[2] / longest },
    camera: { eye: { x: -0.9, y: -1.6, z: 0.9 }, center: { x: 0, y: 0, z: -0.25 } },
  },
};

function draw() {
  const frame = slider.valueAsNumber, time = run.t[frame];
  const facecolor = run.seen.flatMap((when, k) => {
    const colour = when >= 0 && when <= time ? "#0072b2" : when >= 0 || run.possible[k] ? "#e69f00" : "#1f2933";
    return [colour, colour];
  });
  const robots = run.track.flatMap(([x, y, z, yaw, pitch], robot) => {
    const color = palette[robot % palette.length], upTo = (values) => values.slice(0, frame + 1);
    const level = Math.cos(pitch[frame]), ray = (from, along) => [from[frame], from[frame] + along];
    return [
      { type: "scatter3d", mode: "lines", name: run.names[robot], x: upTo(x), y: upTo(y), z: upTo(z), line: { color, width: 3 } },
      {
        type: "scatter3d", showlegend: false, line: { color, width: 6 },
        marker: { color, size: [14, 0], symbol: run.flies[robot] ? "diamond" : "circle" },
        x: ray(x, level * Math.cos(yaw[frame])), y: ray(y, level * Math.sin(yaw[frame])), z: ray(z, Math.sin(pitch[frame])),
      },
    ];
  });
  document.getElementById("clock").textContent = time.toFixed(1) + " s";
  return Plotly.react("site", [solid, { ...tiles, facecolor }, ...robots], layout, { displaylogo: false, responsive: true });
}

let timer = null;
function pause() {
  clearInterval(timer);
  [timer, play.textContent] = [null, "Play"];
}
play.onclick = () => {
  if (timer) return pause();
  slider.value = slider.valueAsNumber % slider.max;
  play.textContent = "Pause";
  timer = setInterval(() => (slider.value === slider.max ? pause() : (slider.stepUp(), draw())), 125);
};
slider.oninput = () => { pause(); draw(); };
slider.max = run.t.length - 1;
slider.value = slider.max;
draw();
const times = run.seen.filter((when) => when >= 0).sort((a, b) => a - b);
Plotly.newPlot("coverage", [{ x: times, y: times.map((_, k) => (100 * (k + 1)) / run.seen.length), mode: "lines", line: { shape: "hv" } }], {
  margin: { l: 60, r: 10, t: 10, b: 36 },
  xaxis: { title: { text: "time (s)", standoff: 4 } },
  yaxis: { title: { text: "% of cells" }, range: [0, 102] },
}, { displaylogo: false, responsive: true });

"use strict";
function chart(id, unit, values, shapes = []) {
  const lines = values.map((y, robot) => ({
    x: track.t, y, name: scene.names[robot], mode: "lines", line: { color: colour(robot), width: 1.5 },
  }));
  const layout = {
    margin: { l: 60, r: 10, t: 10, b: 36 },
    xaxis: { title: { text: "time (s)", standoff: 4 } },
    yaxis: { title: { text: unit }, rangemode: "tozero" },
    hovermode: "x",
    showlegend: true,
    shapes,
  };
  const element = document.getElementById(id);
  Plotly.newPlot(element, lines, layout, { displaylogo: false, responsive: true });
  element.on("plotly_click", (event) => { pause(); seek(event.points[0].x); });
}

// One shape a robot, in a lane of its own, so that shading says who was avoiding.
const shading = avoiding.map((runs, robot) => {
  const [top, bottom] = [1 - robot / avoiding.length, 1 - (robot + 1) / avoiding.length];
  const path = runs.map(([a, b]) => {
    const [t0, t1] = [track.t[a], track.t[Math.min(b + 1, last)]];
    return `M${t0},${bottom}L${t1},${bottom}L${t1},${top}L${t0},${top}Z`;
  }).join("");
  return { type: "path", path, yref: "paper", fillcolor: colour(robot), opacity: 0.15, line: { width: 0 }, layer: "below" };
}).filter((shape) => shape.path);

chart("error", "m", track.error, shading);
chart("disturbance", "m/s", track.disturbance_x.map(
  (xs, robot) => xs.map((x, k) => Math.hypot(x, track.disturbance_y[robot][k]))));
chart("clearance", "m", track.clearance);
if (scene.growth) {
  const { t, area, total } = scene.growth;
  Plotly.newPlot("coverage", [{ x: t, y: area.map((a) => (total ? (100 * a) / total : a)), mode: "lines" }], {
    margin: { l: 60, r: 10, t: 10, b: 36 },
    xaxis: { title: { text: "time (s)", standoff: 4 } },
    yaxis: { title: { text: total ? "% of reachable floor" : "m²" }, rangemode: "tozero" },
  }, { displaylogo: false, responsive: true });
}

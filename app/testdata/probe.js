// What the benchmarks, and the test of the system's dialogs, do inside the page. Each reports to probe.c.
const report = (value) => webkit.messageHandlers.probe.postMessage(value);
const frame = () => new Promise(requestAnimationFrame);
const rest = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const stopButton = () => [...document.querySelectorAll("header button")].find((b) => b.textContent === "Stop");

// Resolves once the frame in which something is first found has been painted.
async function painted(find) {
  do await frame();
  while (!find());
  await rest(0);
}

function placeOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: Math.round(x + width / 2), fromBottom: Math.round(innerHeight - y - height / 2) };
}

const usable = () => painted(() => document.querySelector("textarea"));

async function start() {
  await usable();
  report(true);
}

async function openSession(id, lastWords) {
  await usable();
  await rest(1);
  const began = performance.now();
  location.hash = `/session/${id}/activity`;
  await painted(() => [...document.querySelectorAll("[role=log] strong")].some((e) => e.textContent === lastWords));
  report(performance.now() - began);
}

async function stream(workspace, model) {
  await usable();
  const message = JSON.stringify({ workspace, model, text: "Write on", permissions: "auto" });
  const { body } = await go.app.Bridge.Do("POST", "/api/v1/sessions", message);
  location.hash = `/session/${JSON.parse(body).session_id}/activity`;
  await painted(() => document.querySelector("[role=log] strong"));
  report(true);
}

async function timeFrames(workspace, model, seconds) {
  await stream(workspace, model);
  const frames = [];
  for (let last = performance.now(), end = last + seconds * 1000; last < end; ) {
    await frame();
    const now = performance.now();
    frames.push(now - last);
    last = now;
  }
  report({ frames, ...placeOf(stopButton()) });
  let clicked, replied;
  const call = go.app.Bridge.Do;
  go.app.Bridge.Do = async (method, url, body) => {
    if (url.endsWith("/stop")) clicked = performance.now();
    const reply = await call(method, url, body);
    if (url.endsWith("/stop")) replied = performance.now();
    return reply;
  };
  await painted(() => !stopButton());
  replied ??= performance.now(); // the feed can come first
  report({ reply: replied - clicked, paint: performance.now() - replied });
}

// A page may open the system's dialog only on a real click, so this says where each button is.
async function moveMemory() {
  const button = (within, name) =>
    [...document.querySelectorAll(`${within} button`)].find((b) => b.textContent === name && !b.disabled);
  // A Return that was meant for a dialog, and came as it closed, would press the last button again.
  addEventListener("keydown", (event) => event.preventDefault());
  await usable();
  location.hash = "/settings/memory";
  await painted(() => button("main", "Export"));
  report(placeOf(button("main", "Export")));
  report(placeOf(button("main", "Import")));
  await painted(() => button("[role=dialog]", "Import"));
  button("[role=dialog]", "Import").click();
  await painted(() => document.body.textContent.includes("Imported 1 entry"));
  report(true);
}

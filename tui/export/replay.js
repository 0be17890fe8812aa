"use strict";
const LEAST_SWIPE = 40; // pixels
const MOST_TAP = 10; // pixels
const LONGEST_TAP = 400; // milliseconds; a longer press selects text
const BACK_SHARE = 1 / 3; // a tap on this much of the left side goes back

const byId = (id) => document.getElementById(id);
const captions = [...document.querySelectorAll("#about ~ p")];
const last = captions.length - 1;
const partEnds = [...captions.keys()].filter((frame) => captions[frame].hasAttribute("data-ends-a-part"));
// A layer lists the frames at which it appears and disappears, in turn.
const layers = [...document.querySelectorAll("[data-frames]")].map((element) => ({
  element,
  changes: element.dataset.frames.split(" ").map(Number),
}));
let present = 0;

function show(frame) {
  present = Math.min(Math.max(frame, 0), last);
  for (const { element, changes } of layers) {
    const passed = changes.filter((change) => change <= present).length;
    element.classList.toggle("off", passed % 2 === 0);
  }
  captions.forEach((caption, place) => caption.classList.toggle("off", place !== present));
  byId("about").classList.toggle("off", captions[present].textContent !== "");
  byId("slider").value = present + 1;
  byId("counter").textContent = `${present + 1} / ${last + 1}`;
  for (const id of ["back", "skip-back"]) byId(id).setAttribute("aria-disabled", present === 0);
  for (const id of ["next", "skip"]) byId(id).setAttribute("aria-disabled", present === last);
}

const actions = {
  next: () => show(present + 1),
  back: () => show(present - 1),
  skip: () => show(partEnds.find((frame) => frame > present) ?? last),
  "skip-back": () => show(partEnds.filter((frame) => frame < present).pop() ?? 0),
  theme: () => document.documentElement.classList.toggle("light"),
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", action);
  // Or the button would keep the focus, and space would press it again.
  byId(id).addEventListener("mousedown", (event) => event.preventDefault());
}
byId("slider").addEventListener("input", (event) => show(event.target.value - 1));

const keys = {
  ArrowRight: actions.next,
  ArrowDown: actions.next,
  PageDown: actions.next,
  " ": actions.next,
  ArrowLeft: actions.back,
  ArrowUp: actions.back,
  PageUp: actions.back,
  Home: () => show(0),
  End: () => show(last),
  t: actions.theme,
  T: actions.theme,
};
const shiftedKeys = { ArrowRight: actions.skip, ArrowLeft: actions["skip-back"], " ": actions.back };
if (partEnds.length === 0) {
  byId("skip").hidden = true;
  byId("skip-back").hidden = true;
}

addEventListener("keydown", (event) => {
  const action = (event.shiftKey && shiftedKeys[event.key]) || keys[event.key];
  const isForTheBrowser = event.altKey || event.ctrlKey || event.metaKey;
  const isForAButton = event.key === " " && event.target.tagName === "BUTTON";
  if (action && !isForTheBrowser && !isForAButton) {
    event.preventDefault();
    action();
  }
});

// A mouse is left free to select text.
let touched = null;
byId("stage").addEventListener("pointerdown", (event) => {
  touched = event.pointerType !== "mouse" && event.isPrimary ? event : null;
});
byId("stage").addEventListener("pointerup", (event) => {
  if (touched?.pointerId !== event.pointerId) return;
  const across = event.clientX - touched.clientX;
  const down = event.clientY - touched.clientY;
  const isTap = Math.hypot(across, down) < MOST_TAP && event.timeStamp - touched.timeStamp < LONGEST_TAP;
  if (Math.abs(across) > Math.max(LEAST_SWIPE, Math.abs(down))) {
    show(present - Math.sign(across));
  } else if (isTap) {
    show(present + (event.clientX < innerWidth * BACK_SHARE ? -1 : 1));
  }
});

show(0);

// The cases of docs/reference/metrics.md. A variant is [prediction, target], in xyxy unless its case says.

import { ROTATED, shapeOf } from "./formats.js";

const SQUARE = [50, 30, 100, 80];
const LARGE = [32, 24, 128, 96];
const CENTRED = [56, 42, 104, 78];
const INSIDE = [58, 40, 82, 60];
const BAR = [80, 60, 96, 32, 0];

const twoPixelsOff = (side) => [[64, 44, 64 + side, 44 + side], [62, 42, 62 + side, 42 + side]];

const CASES = {
  "Grades": {
    lesson: "The grade follows IoU: poor below 0.5, good from 0.5, and excellent from 0.9.",
    variants: {
      "Poor": [[56, 42, 146, 108], LARGE],
      "Good": [[42, 32, 136, 100], LARGE],
      "Excellent": [[33, 25, 129, 97], LARGE],
    },
  },
  "IoU: equal L2 distance": {
    lesson: "Each prediction's corners are off by an L2 distance of 30, yet no two IoUs are equal.",
    variants: {
      "Shrunk": [[65, 45, 85, 65], SQUARE],
      "Moved": [[65, 45, 115, 95], SQUARE],
      "Grown": [[35, 15, 115, 95], SQUARE],
      "One edge out": [[50, 30, 130, 80], SQUARE],
    },
  },
  "GIoU: no overlap": {
    lesson: "IoU is 0 at any distance, so it has no gradient. GIoU tells near from far.",
    variants: { "Near": [[104, 60, 144, 90], SQUARE], "Far": [[116, 85, 156, 115], SQUARE] },
  },
  "GIoU: where it fails": {
    lesson: "Aligned or contained boxes fill their enclosing box, and GIoU collapses to IoU.",
    variants: {
      "Diagonal": [[75, 55, 125, 105], SQUARE],
      "Aligned": [[75, 30, 125, 80], SQUARE],
      "Contained": [[55, 38, 85, 63], SQUARE],
    },
  },
  "DIoU: centre distance": {
    lesson: "IoU and GIoU losses are 0.75 in all three. The DIoU losses are 0.81, 0.77 and 0.75.",
    variants: {
      "In a corner": [[32, 24, 80, 60], LARGE],
      "At an edge": [[56, 24, 104, 60], LARGE],
      "Centred": [CENTRED, LARGE],
    },
  },
  "CIoU: aspect ratio": {
    lesson: "With equal centres and areas, even DIoU is the same. CIoU prefers the target's shape.",
    variants: {
      "Too tall": [[68, 24, 92, 96], LARGE],
      "Too wide": [[32, 51, 128, 69], LARGE],
      "The right shape": [CENTRED, LARGE],
    },
  },
  "NWD: tiny objects": {
    lesson: "A slip of 2 pixels costs a small box most of its IoU. NWD is the same at any size.",
    variants: Object.fromEntries([2, 6, 16, 36].map((side) => [`${side} px`, twoPixelsOff(side)])),
  },
  "IoA and IoS: containment": {
    lesson: "IoA is 1 when the prediction lies inside the target, and IoS when either box does.",
    variants: {
      "Prediction inside": [INSIDE, SQUARE],
      "Half inside": [[88, 40, 112, 60], SQUARE],
      "Target inside": [SQUARE, INSIDE],
    },
  },
  "Rotated boxes": {
    lesson: "IoU takes the true area that turned boxes share. ProbIoU cannot see a square turn.",
    format: ROTATED,
    variants: {
      "30°": [BAR.with(4, 30), BAR],
      "90°": [BAR.with(4, 90), BAR],
      "A square at 45°": [[80, 60, 64, 64, 45], [80, 60, 64, 64, 0]],
    },
  },
};

const PRESETS = Object.entries(CASES).flatMap(([title, { format = "xyxy", variants }]) =>
  Object.entries(variants).map(([name, boxes]) => {
    const [pred, target] = boxes.map((box) => box.map(String));
    const shapes = { pred: shapeOf(pred, format), target: shapeOf(target, format) };
    const button = Object.assign(document.createElement("button"), { textContent: name });
    return { title, entry: { format, pred, target }, shapes, button };
  }));

const cases = document.getElementById("cases");
const lesson = document.getElementById("lesson");
const offered = () => PRESETS.filter(({ title }) => title === cases.value);

export const FIRST_ENTRY = PRESETS[0].entry;

export function offerPresets(load) {
  function choose(entry) {
    // So that Back returns to the user's own boxes.
    if (!lesson.parentElement.matches(".teaching")) history.pushState(null, "");
    load(entry);
  }

  for (const { entry, button } of PRESETS) button.addEventListener("click", () => choose(entry));
  cases.append(...Object.keys(CASES).map((title) => new Option(title)));
  cases.addEventListener("change", () => {
    showCase();
    choose(offered()[0].entry);
  });
  showCase();
}

/** Turns to the case that has these shapes, if any, and gives the shapes of all its variants. */
export function openCase(shapes, format) {
  const preset = [...offered(), ...PRESETS].find((each) => isOf(each, shapes, format));
  if (!preset) return undefined;
  if (cases.value !== preset.title) {
    cases.value = preset.title;
    showCase();
  }
  return offered().flatMap((each) => Object.values(each.shapes));
}

/** A lesson shows only beside the boxes that it is true of. */
export function markPreset(shapes, format) {
  const preset = offered().find((each) => isOf(each, shapes, format));
  for (const each of offered()) each.button.setAttribute("aria-pressed", each === preset);
  lesson.parentElement.classList.toggle("teaching", Boolean(preset));
}

function showCase() {
  lesson.textContent = CASES[cases.value].lesson;
  document.getElementById("variants").replaceChildren(...offered().map(({ button }) => button));
}

function isOf(preset, shapes, format) {
  const hasSameMetrics = (preset.entry.format === ROTATED) === (format === ROTATED);
  return hasSameMetrics && JSON.stringify(preset.shapes) === JSON.stringify(shapes);
}

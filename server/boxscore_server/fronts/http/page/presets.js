// The cases of docs/metrics.md, scaled to the stage. A variant is [prediction, target].

const SQUARE = [50, 30, 100, 80];
const LARGE = [32, 24, 128, 96];
const CENTRED = [56, 42, 104, 78];
const INSIDE = [58, 40, 82, 60];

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
};

const cases = document.getElementById("cases");
const variants = document.getElementById("variants");

/** Starts by choosing the first variant of the first case. */
export function offerPresets(choose) {
  function showCase() {
    const chosen = CASES[cases.value];
    document.getElementById("lesson").textContent = chosen.lesson;
    variants.replaceChildren();
    for (const [name, [pred, target]] of Object.entries(chosen.variants)) {
      const button = variants.appendChild(document.createElement("button"));
      button.textContent = name;
      button.addEventListener("click", () => {
        choose({ pred, target });
        markPreset(button);
      });
    }
    variants.firstChild.click();
  }

  cases.append(...Object.keys(CASES).map((title) => new Option(title)));
  cases.addEventListener("change", showCase);
  showCase();
}

/** With no argument, marks none. */
export function markPreset(chosen) {
  for (const button of variants.children) button.setAttribute("aria-pressed", button === chosen);
}

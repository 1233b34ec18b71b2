// The boxes as numbers that can be typed.

import { EDGES } from "./geometry.js";

function partsOf(side) {
  const fields = document.getElementById(`${side}-edges`);
  return { fields, inputs: [...fields.elements], problem: fields.querySelector(".problem") };
}

export function editByTyping(side, change) {
  const { fields, inputs, problem } = partsOf(side);
  fields.addEventListener("input", () => {
    problem.textContent = problemWith(inputs);
    if (!problem.textContent) change(inputs.map((input) => input.valueAsNumber));
  });
}

export function showCoordinates(side, box) {
  const { inputs, problem } = partsOf(side);
  problem.textContent = "";
  inputs.forEach((input, index) => {
    // Writing an equal value would move the caret of someone who is typing.
    if (input.valueAsNumber !== box[index]) input.value = box[index];
  });
}

function problemWith(inputs) {
  for (const [index, input] of inputs.entries()) {
    const low = index < 2 ? 0 : inputs[index - 2].valueAsNumber;
    if (!input.validity.valid || input.valueAsNumber < low) {
      return `Not applied: ${EDGES[index]} must be a whole number from ${low} to ${input.max}.`;
    }
  }
  return "";
}

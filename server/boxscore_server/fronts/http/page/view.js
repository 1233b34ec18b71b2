// The part of the plane that the stage shows.

import { enclosure } from "./geometry.js";

/** The stage's width over its height, as in stage.css. */
export const ASPECT = 3 / 2;

const FILLED = 0.72;
const NARROWEST = 1e-18;

const powerOfTenUnder = (value) => +`1e${Math.floor(Math.log10(value))}`;

export class View {
  /** Shows all of the shapes, with room for their names. */
  constructor(shapes) {
    const [left, top, right, bottom] = enclosure(shapes);
    const far = Math.max(Math.abs(left), Math.abs(top));
    // A point has no size to go by, and a float cannot tell apart the pixels of a narrower view.
    const span = Math.max(right - left, (bottom - top) * ASPECT) || far || 1;
    this.width = Math.max(span / FILLED, far * 1e-14, NARROWEST);
    this.height = this.width / ASPECT;
    this.left = (left + right - this.width) / 2;
    this.top = (top + bottom - this.height) / 2;
  }

  /** The least that a drag or a key moves. A wide view is taken to be in whole pixels. */
  get step() {
    if (this.width < 20) return powerOfTenUnder(this.width / 100);
    return Math.max(1, powerOfTenUnder(this.width / 500));
  }

  /** The round distance between the lines of the grid. */
  get spacing() {
    const power = powerOfTenUnder(this.width / 6);
    return +([5, 2, 1].find((times) => times * power <= this.width / 6) * power).toPrecision(1);
  }

  /** The shape on a stage of this width. */
  project({ x, y, width, height, angle }, stageWidth) {
    const scale = stageWidth / this.width;
    const [dx, dy] = [x - this.left, y - this.top];
    return { x: dx * scale, y: dy * scale, width: width * scale, height: height * scale, angle };
  }

  /** Whether the shapes are all in sight, and fill at least this share of the width or height. */
  shows(shapes, share) {
    const [left, top, right, bottom] = enclosure(shapes.map((shape) => this.project(shape, 1)));
    const isInSight = left >= 0 && top >= 0 && right <= 1 && bottom * ASPECT <= 1;
    return isInSight && Math.max(right - left, (bottom - top) * ASPECT) >= share;
  }
}

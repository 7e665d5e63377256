// Outlines on a square of side 10, for the chart and the legend alike.
const circle = "M5 0A5 5 0 1 1 5 10A5 5 0 1 1 5 0Z";
const shapes = [circle, "M0 0H10V10H0Z", "M5 0L10 10H0Z", "M5 0L10 5L5 10L0 5Z", "M0 0H10L5 10Z"];
export const cross = "M1.6 0L5 3.4L8.4 0L10 1.6L6.6 5L10 8.4L8.4 10L5 6.6L1.6 10L0 8.4L3.4 5L0 1.6Z";

const colorCount = 7; // --series-N in base.css

export interface CurveStyle {
  colorVariable: string;
  shape: string;
}

/** Colour never stands alone. The two counts share no factor, so 35 curves differ before a pair repeats. */
export function curveStyle(place: number): CurveStyle {
  return { colorVariable: `--series-${place % colorCount}`, shape: shapes[place % shapes.length] ?? circle };
}

export function Mark({ colorVariable, shape }: CurveStyle) {
  return (
    <svg class="mark" viewBox="0 0 10 10" aria-hidden="true" style={{ fill: `var(${colorVariable})` }}>
      <path d={shape} />
    </svg>
  );
}

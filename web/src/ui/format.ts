import type { Figure } from "../data/figure";
import { locale } from "./language";

export const dash = "–";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const moment = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

/** Three significant digits, or all the whole ones. */
export function formatFigure(value: Figure | undefined): string {
  if (typeof value !== "number") return dash;
  return (Math.abs(value) >= 100 || value === 0 ? whole : threeDigits).format(value);
}

export function formatCount(count: Figure | undefined): string {
  return typeof count === "number" ? whole.format(count) : dash;
}

export function formatFixed(value: Figure | undefined, decimals: number, signed = false): string {
  if (typeof value !== "number") return dash;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en", { ...digits, signDisplay: signed ? "exceptZero" : "auto" });
}

/** From 0 to 1, as a percentage. */
export function formatShare(share: Figure | undefined, decimals = 1): string {
  return typeof share === "number" ? `${formatFixed(100 * share, decimals)}%` : dash;
}

const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const tick = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** For an axis: "2,500", "1.5M". */
export function formatTick(value: number): string {
  return (Math.abs(value) >= 1e5 ? short : tick).format(value);
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatTime(iso: string | null | undefined): string {
  if (typeof iso !== "string") return dash;
  const time = new Date(iso);
  return Number.isNaN(time.getTime()) ? iso : moment.format(time);
}

/** One word of a shell command that is shown for copying. */
export function shellWord(text: string): string {
  return /^[\w./:@%+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

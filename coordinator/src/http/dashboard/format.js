// Numbers as people read them.

export const ABSENT = "–";

/** Such as 12,345. */
export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
/** Such as 0.0123 or 12.3K. */
export const rough = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * Rounded down, so that only a finished run shows 100%.
 * @param {number} share
 */
export function percent(share) {
  return `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function plural(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * In its two largest units, such as 3h 20m.
 * @param {number} seconds
 */
export function duration(seconds) {
  const all = Math.round(seconds);
  const amounts = [all / 86400, all / 3600 % 24, all / 60 % 60, all % 60].map(Math.floor);
  const first = amounts.findIndex((amount) => amount > 0);
  const parts = amounts.map((amount, unit) => amount > 0 && unit <= first + 1 ? whole(amount) + "dhms"[unit] : "");
  return parts.filter(Boolean).join(" ") || "0s";
}

/**
 * Three digits, so that nobody takes it for a count: 2.69 × 10¹².
 * @param {number} number
 */
export function scientific(number) {
  const [digits, exponent] = number.toExponential(2).split("e");
  const raised = exponent.replace("+", "").replace("-", "⁻").replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)]);
  return `${digits} × 10${raised}`;
}

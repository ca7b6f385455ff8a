const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  agent: "M3 5.5h10v8H3zM8 5.5v-3M6 8.5v1.5M10 8.5v1.5",
  alert: "M8 2.2 14.3 13.3H1.7zM8 6.5v3M8 11.4v.1",
  arrowDown: "M8 3v10M4 9l4 4 4-4",
  arrowRight: "M3 8h10M9 4l4 4-4 4",
  arrowUp: "M8 13V3M4 7l4-4 4 4",
  audit: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  branch: "M8 14V9L3.5 4.5M8 9l4.5-4.5M3 7V4h3M13 7V4h-3",
  bulb: "M6 11.5C6 9.5 4 9 4 6a4 4 0 0 1 8 0c0 3-2 3.5-2 5.5zM6.5 14h3",
  check: "M3 8.5 6.5 12 13 4.5",
  checklist: "M2 4.5 3.5 6 6 3M2 11l1.5 1.5L6 9.5M8.5 4.5H14M8.5 11H14",
  chevronDown: "M4 6l4 4 4-4",
  chevronLeft: "M10 4 6 8l4 4",
  chevronRight: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  collapse: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3",
  compare: "M2 3h4.5v10H2zM9.5 3H14v10H9.5zM11 6.5h1.5M11 9.5h1.5",
  copy: "M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1",
  dot: "M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
  expand: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3",
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  fit: "M2 3.5v9M14 3.5v9M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  folder: "M2 3.5h4.5L8 5h6v8H2z",
  globe: `${RING}M2 8h12M8 2c-3.2 3.2-3.2 8.8 0 12 3.2-3.2 3.2-8.8 0-12`,
  heal: "M6 2.5h4V6h3.5v4H10v3.5H6V10H2.5V6H6z",
  history: "M2.6 6.5A5.6 5.6 0 1 1 2.7 10M2.3 3v3.5h3.5M8 5.3v3l2 1.3",
  info: `${RING}M8 7.5V11M8 5.2v.1`,
  keyboard: "M1.5 4h13v8.5h-13zM4.5 7h.1M8 7h.1M11.5 7h.1M5 10h6",
  link: "M7 4.5H3v8.5h8.5V9M9.5 3H13v3.5M13 3 7.5 8.5",
  list: "M2.5 4h7M5 8h8.5M7 12h5",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  model: "M8 2l1.6 4.4L14 8l-4.4 1.6L8 14 6.4 9.6 2 8l4.4-1.6z",
  moon: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5.2 5.2 0 0 0 7 7z",
  note: "M2 3.5h12v9H2zM2 4l6 4.5L14 4",
  overview: "M3 13.5V9M6.3 13.5v-11M9.7 13.5V6.5M13 13.5v-9",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  pin: "M5.5 2.5h5M6.3 2.5v4L4 9.5h8L9.7 6.5v-4M8 9.5V14",
  play: "M5 3l8 5-8 5z",
  power: "M8 2v6M4.8 4.2a5.2 5.2 0 1 0 6.4 0",
  repeat: "M2.5 7.5v-3h10L10.5 2.5M13.5 8.5v3h-10l2 2",
  retry: "M13.4 6.5A5.6 5.6 0 1 0 13.3 10M13.7 3v3.5h-3.5",
  screen: "M2 3h12v8H2zM5.5 13.5h5M8 11v2.5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2",
  shield: "M8 2l5 1.8V8c0 3-2.5 5-5 6-2.5-1-5-3-5-6V3.8zM6 8l1.5 1.5L10 6.5",
  signpost: "M8 2v2M8 9v5M3 4h8.5L14 6.5 11.5 9H3z",
  stop: "M4 4h8v8H4z",
  sun: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  swap: "M2.5 5.5h11L11 3M13.5 10.5h-11L5 13",
  tag: "M2.5 2.5H8L13.5 8 8 13.5 2.5 8zM5.5 5.5h.1",
  terminal: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  thought: "M2.5 3h11v7.5H7L4.5 13v-2.5h-2z",
  tool: "M13.7 4.6 11.5 6.8 9.2 4.5l2.2-2.2a3.7 3.7 0 0 0-4.7 4.8L2.3 11.5l2.2 2.2 4.4-4.4a3.7 3.7 0 0 0 4.8-4.7z",
  undo: "M3 6h7a3.5 3.5 0 0 1 0 7H6M6 3 3 6l3 3",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2M5.2 7h3.6M7 5.2v3.6",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2M5.2 7h3.6",
};

export type IconName = keyof typeof PATHS;

/** Decoration only: what it means has to be said in text too. */
export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg
      width={size}
      height={size}
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      stroke-width="1.4"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

/** Recorded text is untrusted and of any size. These show it safely, and mark what is not plain. */

export { Folded } from "./Folded";
export { Markdown } from "./Markdown";
export { InlineText, Marked } from "./Marked";
export { Absent, isWithheld, type Part, Parts, Withheld } from "./Parts";
export { PlainText } from "./PlainText";
export { Rationed } from "./Rationed";
export { RecordedText, RecordedValue } from "./RecordedText";

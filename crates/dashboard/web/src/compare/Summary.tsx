import { Badge } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import styles from "./Compare.module.css";
import { figuresOf } from "./figures";
import { text } from "./text";
import { type Diff, letterOf, SIDES } from "./types";

export function Summary({ diff }: { diff: Diff }) {
  const caveats = SIDES.flatMap((side) => {
    const [letter, { session, has_content }] = [letterOf(side), diff[side]];
    const replayed = session.replayed_calls > 0 && text.wereFree(letter, session.replayed_calls);
    return [replayed, !has_content && text.noContent(letter)].filter(Boolean);
  });
  return (
    <>
      <dl class={styles.figures}>
        {figuresOf(diff).map(({ name, a, b, change }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <span class="numeric">
                {a} → {b}
              </span>
              {change && <Badge>{change}</Badge>}
            </dd>
          </div>
        ))}
      </dl>
      {caveats.length > 0 && <Notice isBanner>{caveats.join(" ")}</Notice>}
    </>
  );
}

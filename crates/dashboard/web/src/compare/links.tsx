import type { Schema } from "../api/types";
import { isSnapshot } from "../snapshot/mode";
import { Badge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { diffHref, sessionHref } from "../ui/links";
import { text } from "./text";

interface Props {
  session: Schema<"SessionView">;
}

/** The start of an id is enough to know it by. */
const SHOWN_OF_ID = 18;

export function CompareLinks({ session: { id, replay_of } }: Props) {
  return (
    <>
      {replay_of && (
        <a href={diffHref(replay_of, id)}>
          <Icon name="compare" size={14} />
          {text.compareWithOrigin}
        </a>
      )}
      <a href={diffHref(id)}>
        {!replay_of && <Icon name="compare" size={14} />}
        {text.compareWith}
      </a>
    </>
  );
}

export function ReplayOf({ session: { replay_of } }: Props) {
  if (!replay_of) return null;
  const badge = (
    <Badge tone="accent" title={replay_of}>
      {text.replayOf(replay_of.slice(0, SHOWN_OF_ID))}
    </Badge>
  );
  return isSnapshot ? badge : <a href={sessionHref(replay_of)}>{badge}</a>;
}

export function Replayed() {
  return (
    <Badge tone="accent" title={text.replayedMeans}>
      {text.replayed}
    </Badge>
  );
}

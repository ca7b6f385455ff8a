import { connection } from "../api/changes";
import { WaitingBanner } from "../steering/WaitingBanner";
import { pageHref } from "../ui/links";
import { Notice } from "../ui/Notice";
import { facets, isDemo } from "./scope";
import { text } from "./text";

export function Banners() {
  return (
    <div role="status">
      {connection.value === "lost" && (
        <Notice tone="warning" isBanner>
          {text.lost}
        </Notice>
      )}
      <WaitingBanner />
      {isDemo() && (
        <Notice tone="accent" isBanner>
          {text.demo} <WayOutOfDemo />
        </Notice>
      )}
    </div>
  );
}

function WayOutOfDemo() {
  if (facets.value?.sessions) {
    return (
      <a href={pageHref("/", { demo: null, agent: null, model: null, tag: null })}>
        {text.leaveDemo}
      </a>
    );
  }
  return (
    <>
      {text.recordOwn} <code>wakeline run -- claude</code>
    </>
  );
}

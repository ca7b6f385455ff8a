import { choiceParam, param, setFilters } from "../app/router";
import { text as marks } from "../marks/text";
import { Button } from "../ui/Button";
import { optionsOf, SearchField, Select } from "../ui/fields";
import { INTERRUPTION_TYPES, interruptionName } from "../ui/interruptionTypes";
import { names } from "../ui/names";
import { Toolbar } from "../ui/Page";
import { text } from "./text";

/** What the address asks of the list, beyond the scope. */
export function filters() {
  return {
    text: param("text")?.trim() || undefined,
    status: param("status"),
    interruption: param("interruption"),
    having: choiceParam("having", ["tool_failures", "approvals", "sub_agents"]),
    tool: param("tool"),
    pinned: param("pinned") === "1" || undefined,
  };
}

export function Filters() {
  const chosen = filters();
  const statuses = optionsOf({
    "running,idle": text.live,
    "failed,crashed": text.failedOrCrashed,
    ...names.sessionStatus,
  });
  const interruptions = [
    ...optionsOf({ any: text.anyInterruption, open: text.openInterruption }),
    ...INTERRUPTION_TYPES.map((value) => ({ value, label: interruptionName(value) })),
  ];
  const search = (typed: string) => setFilters({ text: typed }, { replace: Boolean(chosen.text) });
  const clear = () =>
    setFilters(Object.fromEntries(Object.keys(chosen).map((name) => [name, null])));
  return (
    <Toolbar>
      <SearchField label={text.search} value={param("text") ?? ""} onChange={search} />
      <Select<string>
        label={text.status}
        none={text.anyStatus}
        value={chosen.status}
        options={statuses}
        onChange={(status) => setFilters({ status })}
      />
      <Select<string>
        label={text.interruption}
        none={text.interruptedOrNot}
        value={chosen.interruption}
        options={interruptions}
        onChange={(interruption) => setFilters({ interruption })}
      />
      <Select
        label={text.having}
        none={text.anySteps}
        value={chosen.having}
        options={optionsOf(text.features)}
        onChange={(having) => setFilters({ having })}
      />
      <Button
        icon="pin"
        aria-pressed={Boolean(chosen.pinned)}
        onClick={() => setFilters({ pinned: !chosen.pinned })}
      >
        {marks.pinned}
      </Button>
      {chosen.tool && (
        <Button icon="close" onClick={() => setFilters({ tool: null })}>
          {text.tool(chosen.tool)}
        </Button>
      )}
      {Object.values(chosen).some(Boolean) && (
        <Button variant="quiet" icon="close" label={text.clear} onClick={clear} />
      )}
    </Toolbar>
  );
}

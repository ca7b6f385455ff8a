import { useQuery } from "../api/useQuery";
import { param, setFilters } from "../app/router";
import { columns } from "../sessions/columns";
import { Card } from "../ui/Card";
import { SearchField } from "../ui/fields";
import { sessionTitle } from "../ui/format";
import { diffHref } from "../ui/links";
import { Page, Toolbar } from "../ui/Page";
import { Pager, paging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { useListKeys } from "../ui/useListKeys";
import { text } from "./text";

/** The sessions of all time, to choose one to compare this one with. */
export function Picker({ id }: { id: string }) {
  const own = useQuery(
    "/sessions/{id}",
    { path: { id }, query: { first: 1 } },
    { follows: "nothing" },
  );
  const session = own.data?.session;
  const search = (typed: string) => setFilters({ text: typed }, { replace: true });
  return (
    <Page title={session ? text.choose(sessionTitle(session)) : text.compare}>
      <Toolbar>
        <SearchField label={text.search} value={param("text") ?? ""} onChange={search} />
      </Toolbar>
      <Loaded query={own}>{({ session }) => <Others {...session} />}</Loaded>
    </Page>
  );
}

function Others({ id, scripted }: { id: string; scripted: boolean }) {
  const list = useQuery("/sessions", { query: { text: param("text"), scripted, ...paging() } });
  useListKeys();
  return (
    <Loaded query={list}>
      {({ total, sessions }) => {
        const others = sessions.filter((other) => other.id !== id);
        if (others.length === 0 && total <= 1) return <Empty icon="list" title={text.noOthers} />;
        return (
          <>
            <Card isFlush>
              <Table
                label={text.compareWith}
                columns={columns("started")}
                rows={others}
                rowKey={(other) => other.id}
                rowHref={(other) => diffHref(id, other.id)}
              />
            </Card>
            <Pager total={total} />
          </>
        );
      }}
    </Loaded>
  );
}

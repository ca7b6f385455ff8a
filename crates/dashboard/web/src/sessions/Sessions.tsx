import { useQuery } from "../api/useQuery";
import { choiceParam, param, setFilters } from "../app/router";
import { AllTimeLink, ScopeBar } from "../app/ScopeBar";
import { scope } from "../app/scope";
import { text as appText } from "../app/text";
import { Chosen, choiceColumn } from "../compare/choosing";
import { Card } from "../ui/Card";
import { formatCount } from "../ui/format";
import { sessionHref } from "../ui/links";
import { Page } from "../ui/Page";
import { Pager, paging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { type Order, Table } from "../ui/Table";
import { useListKeys } from "../ui/useListKeys";
import { columns, SORTS, type Sort } from "./columns";
import { Filters, filters } from "./Filters";
import { Hits } from "./Hits";
import { text } from "./text";

export function Sessions() {
  const order = {
    by: choiceParam("sort", SORTS) ?? "started",
    isAscending: param("ascending") === "1",
  };
  const query = {
    ...scope(),
    ...filters(),
    ...paging(),
    sort: order.by,
    ascending: order.isAscending,
  };
  const list = useQuery("/sessions", { query });
  useListKeys();
  return (
    <Page
      title={appText.pages.sessions}
      hint={list.data && formatCount(list.data.total)}
      actions={<ScopeBar />}
    >
      <Filters />
      <Loaded query={list}>
        {({ total, sessions }) =>
          total === 0 ? (
            !query.text && <NoSessions />
          ) : (
            <>
              <Card title={query.text && text.named} isFlush>
                <Table
                  label={appText.pages.sessions}
                  columns={[...columns(order.by), choiceColumn()]}
                  rows={sessions}
                  rowKey={({ id }) => id}
                  rowHref={({ id }) => sessionHref(id)}
                  order={order}
                  onOrder={setOrder}
                />
              </Card>
              <Pager total={total} />
            </>
          )
        }
      </Loaded>
      {query.text && <Hits wanted={query.text} />}
      <Chosen />
    </Page>
  );
}

function setOrder({ by, isAscending }: Order<Sort>) {
  setFilters({ sort: by, ascending: isAscending });
}

function NoSessions() {
  return (
    <Empty icon="list" title={text.none}>
      <AllTimeLink />
    </Empty>
  );
}

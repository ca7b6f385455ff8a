import type { Schema } from "../api/types";
import { useQuery } from "../api/useQuery";
import { param, setFilters } from "../app/router";
import { AllTimeLink, ScopeBar } from "../app/ScopeBar";
import { facets, scope } from "../app/scope";
import { text as appText } from "../app/text";
import { Card } from "../ui/Card";
import { optionsOf, Select } from "../ui/fields";
import { stepHref } from "../ui/links";
import { names } from "../ui/names";
import { Page, Toolbar } from "../ui/Page";
import { Pager, paging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { useListKeys } from "../ui/useListKeys";
import { columns } from "./columns";
import { text } from "./text";

export function Audit() {
  const [type, user] = [param("type"), param("user")];
  const list = useQuery("/audit", { query: { ...scope(), ...paging(), type, user } });
  useListKeys();
  return (
    <Page title={appText.pages.audit} hint={text.hint} actions={<ScopeBar />}>
      <Toolbar>
        <Select
          label={text.user}
          none={text.allUsers}
          value={user}
          options={(facets.value?.users ?? []).map((value) => ({ value, label: value }))}
          onChange={(user) => setFilters({ user })}
        />
        <Select<string>
          label={text.kind}
          none={text.usualKinds}
          value={type}
          options={optionsOf({ ...names.stepKind, deed: text.deed })}
          onChange={(type) => setFilters({ type })}
        />
      </Toolbar>
      <Loaded query={list}>{(page) => <Steps {...page} />}</Loaded>
    </Page>
  );
}

function Steps({ entries, has_more }: Schema<"AuditPage">) {
  return (
    <>
      {entries.length === 0 ? (
        <Empty icon="audit" title={text.none}>
          <AllTimeLink />
        </Empty>
      ) : (
        <Card isFlush>
          <Table
            label={appText.pages.audit}
            columns={columns()}
            rows={entries}
            rowKey={({ session_id, step_id, at }) => `${session_id} ${step_id ?? at}`}
            rowHref={({ session_id, step_id }) =>
              session_id ? stepHref(session_id, step_id) : undefined
            }
          />
        </Card>
      )}
      <Pager total={paging().offset + entries.length} hasMore={has_more} />
    </>
  );
}

//! The list of tokens.

use wakeline_engine::access::Token;

use super::format;
use super::table::{Cell, Column, Table};

pub(crate) fn render(tokens: Vec<Token>, has_revoked: bool) -> String {
    let headings = ["NAME", "PROJECT", "ROLE", "CREATED", "BY"].into_iter();
    let mut table = Table::new(headings.chain(has_revoked.then_some("REVOKED")).map(Column::left));
    for Token { name, project, role, created_at, created_by, revoked_at } in tokens {
        let by = created_by.unwrap_or_else(|| format::UNKNOWN.to_owned());
        let cells = [name, project.to_string(), role.to_string(), format::time(created_at), by];
        let revoked = has_revoked.then(|| revoked_at.map(format::time).unwrap_or_default());
        table.row(cells.into_iter().chain(revoked).map(Cell::new));
    }
    table.render()
}

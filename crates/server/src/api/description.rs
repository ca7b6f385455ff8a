//! The OpenAPI document. `docs/openapi.json` is a copy, and the dashboard's types come from that.

use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{
    AllOf, Array, Content, Object, OneOf, Ref, RefOr, ResponseBuilder, Schema, Type,
};
use utoipa::{OpenApi, ToSchema};

use crate::refusal::Problem;
use crate::{events, observations};

/// What a client sends, and what has other fields for each kind of step.
const SPARSE: [&str; 6] =
    ["Verdict", "ErasureOrder", "RollbackOrder", "ApprovalAnswer", "Steering", "StepDetail"];

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Wakeline",
        description = "Reads what Wakeline has recorded. Fields are only ever added, except in /overview, /facets, /changes and /sessions/{id}/excerpts, which follow the dashboard. What a source did not report is null.",
    ),
    paths(events::receive, events::stream::follow, observations::receive),
    components(schemas(Problem)),
    security(("token" = [])),
)]
struct Frame;

pub(super) fn describe() -> utoipa::openapi::OpenApi {
    let mut api = Frame::openapi().merge_from(super::handlers().into_openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = api.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);
    let schemas =
        components.schemas.iter_mut().filter(|(name, _)| !SPARSE.contains(&name.as_str()));
    schemas.for_each(|(_, schema)| require_nullable_fields(schema));
    let refusal = ResponseBuilder::new()
        .description("400: a bad parameter. 401: no valid token. 403: a foreign host or origin, the wrong role or another project. 404: no such thing. 429: too many requests. 503: the store cannot be read.")
        .content("application/json", Content::new(Some(Ref::from_schema_name(Problem::name()))))
        .build();
    for path in api.paths.paths.values_mut() {
        for operation in path.get.iter_mut().chain(&mut path.post) {
            operation.responses.responses.insert("default".to_owned(), refusal.clone().into());
        }
    }
    api
}

/// What is not known is written as null, and never left out.
fn require_nullable_fields(schema: &mut RefOr<Schema>) {
    match schema {
        RefOr::T(Schema::Object(object)) => {
            for (name, field) in &object.properties {
                if is_nullable(field) && !object.required.contains(name) {
                    object.required.push(name.clone());
                }
            }
        }
        RefOr::T(Schema::AllOf(AllOf { items, .. }) | Schema::OneOf(OneOf { items, .. })) => {
            items.iter_mut().for_each(require_nullable_fields);
        }
        _ => {}
    }
}

fn is_nullable(schema: &RefOr<Schema>) -> bool {
    match schema {
        RefOr::T(
            Schema::Object(Object { schema_type, .. }) | Schema::Array(Array { schema_type, .. }),
        ) => match schema_type {
            SchemaType::Type(only) => *only == Type::Null,
            SchemaType::Array(any) => any.contains(&Type::Null),
            SchemaType::AnyValue => false,
        },
        RefOr::T(Schema::OneOf(OneOf { items, .. })) => items.iter().any(is_nullable),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_description_is_current() {
        let current = super::describe().to_pretty_json().unwrap() + "\n";
        expect_test::expect_file!["../../../../docs/openapi.json"].assert_eq(&current);
    }
}

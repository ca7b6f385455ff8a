//! What the caller may do.

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use wakeline_engine::access::Role;
use wakeline_model::Project;

use super::{Answer, Api};

#[derive(Serialize, ToSchema)]
struct Access {
    /// The name of a team's token. Null for the owner's.
    token: Option<String>,
    /// The owner's is `admin`.
    role: Role,
    project: Project,
    /// Those that it can choose, with `project=NAME` or the header `x-wakeline-project`.
    projects: Vec<Project>,
    /// Whether it is the owner on the server's machine, who can read files, roll back and steer.
    is_local_owner: bool,
}

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(access))
}

/// The caller's token, role and project
#[utoipa::path(get, path = "/access", responses((status = OK, body = Access)))]
async fn access(api: Api) -> Answer<Access> {
    let caller = api.caller.clone();
    api.ask(move |catalogue| {
        let project = caller.project.clone();
        Ok(Access {
            token: caller.name(),
            role: caller.token().map_or(Role::Admin, |token| token.role),
            projects: if caller.is_owner() { catalogue.projects()? } else { vec![project.clone()] },
            is_local_owner: caller.is_local_owner(),
            project,
        })
    })
    .await
}

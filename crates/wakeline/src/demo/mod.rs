//! A small agent, a project with a bug for it to fix, and a script that plays its model; and
//! a history of other agents, for the dashboard to show.

pub(crate) mod agent;
pub(crate) mod history;
pub(crate) mod model;

use std::{fs, io};

use tempfile::TempDir;

const TASK: &str = "The checkout test fails. Find out why and fix it.";

pub(crate) const CHECK: &str = "sh test.sh";

const FILES: [(&str, &str); 2] = [
    ("total.sh", "# Prints the price of $1 items at $2 cents each.\necho $(( $1 + $2 ))\n"),
    (
        "test.sh",
        "total=$(sh total.sh 3 250)\n\
         [ \"$total\" = 750 ] || { echo \"FAIL: 3 items at 250 cost $total\"; exit 1; }\n\
         echo PASS\n",
    ),
];

pub(crate) fn project() -> io::Result<TempDir> {
    let folder = TempDir::with_prefix("wakeline-demo-")?;
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
    Ok(folder)
}

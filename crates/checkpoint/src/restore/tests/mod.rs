//! Inside the crate, as they fail and meddle with single writes through `Disk::before_write`.

mod edits;
mod folding;
mod interruptions;
mod oracle;
mod plans;
mod properties;
mod site;
mod writes;

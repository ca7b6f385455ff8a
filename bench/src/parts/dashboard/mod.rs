//! The dashboard on large stores: its API, and its pages in a browser.

pub(crate) mod api;
pub(crate) mod browser;
mod pages;
mod stores;

pub(crate) use self::stores::{SESSION_STEPS, Store, Stores};

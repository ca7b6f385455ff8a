//! The dashboard on large stores: its API, and its pages in a browser.

pub(crate) mod api;
pub(crate) mod browser;
pub(crate) mod pages;
mod stores;

pub(crate) use self::stores::{
    DAYS, LATEST, SESSION_STEPS, Store, Stores, many_sessions, one_more_step,
};

//! Tests that run the real binary as a user would, with real git and a real browser.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]
#![cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, unused_imports, reason = "some helpers serve only the tests for Linux")
)]

mod agents;
mod applications;
mod apply;
mod apply_faults;
mod approvals;
mod architecture;
mod assurance;
mod audit;
mod authoring;
mod batches;
mod browser_settings;
mod check;
mod commands_and_calls;
mod compare;
mod connect;
mod covered;
mod crashes;
mod databases;
mod desktop_linux;
mod desktop_windows;
mod dev_servers;
mod doctor;
mod effects;
mod full_disk;
mod gates;
mod guides;
mod hidden_tests;
mod init;
mod installing;
mod isolation;
mod kane;
mod lint;
mod log;
mod logic;
mod mcp_protocol;
mod mcp_sessions;
mod mcp_tasks;
mod one_sentence;
mod other_browsers;
mod pages;
mod phrases;
mod pictures;
mod portable;
mod ports;
mod proving;
#[cfg(feature = "real-agents")]
mod real_agents;
mod real_apps;
mod relocation;
mod repair_policy;
mod reports;
mod run_git;
mod run_loop;
mod run_refusals;
mod run_reuse;
mod run_seal;
mod run_tree;
mod run_workspace;
mod running_browser;
mod schemas;
mod secrets;
mod serve;
mod shards;
mod sparse;
mod stop_hook;
mod stored_formats;
mod suites;
mod supervision;
mod support;
mod telemetry;
mod test_outputs;
mod traces;
mod usage;
mod verify_beside;
mod waiting_less;
mod watch;
mod windowed;

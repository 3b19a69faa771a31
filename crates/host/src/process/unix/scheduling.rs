//! Linux's batch policy. A thread that wakes has its usual share of the time, but waits for the running one to pause.
#![allow(unsafe_code, reason = "calls to the system")]

/// Its descendants inherit the policy. One that the user has chosen is left alone, and a refusal is no failure.
pub(super) fn use_batch_policy(process: &mut tokio::process::Command) {
    let choose = || {
        // SAFETY: both calls concern this process alone, and all zeroes are a valid `sched_param`.
        unsafe {
            if libc::sched_getscheduler(0) == libc::SCHED_OTHER {
                libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
            }
        }
        Ok(())
    };
    // SAFETY: `choose` allocates nothing and makes only system calls, which is allowed between `fork` and `exec`.
    unsafe { process.pre_exec(choose) };
}

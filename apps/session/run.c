// Runs the foreground job within its limits.
#include "apps/session/process/scheduler.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"

enum { BATCHES_A_SECOND = 100 }; // above this speed, instructions are paced in batches

// When the foreground job will have used up its time, if it has to wait from now on.
static uint64_t deadline_us(void) {
    const Foreground *job = &session.foreground;
    uint64_t allowed_us = session.options.timeout_ms * 1000ull;
    if (allowed_us == 0)
        return CONSOLE_FOREVER;
    if (session.options.times_waiting_only)
        return timer_now_us() + allowed_us - MIN_OF(job->waited_us, allowed_us);
    return job->began_us + allowed_us;
}

static bool is_out_of_time(void) {
    uint64_t allowed_us = session.options.timeout_ms * 1000ull;
    if (allowed_us == 0)
        return false;
    return session.options.times_waiting_only ? session.foreground.waited_us >= allowed_us
                                              : timer_now_us() >= deadline_us();
}

// RUN_STOPPED if there is no reason to stop.
static RunResult check_limits(uint64_t steps) {
    if (session.foreground.lost_input) {
        session.foreground.lost_input = false;
        event_fail(
            "input for the program was lost; send it when the program asks, or use XON/XOFF");
        return RUN_INTERRUPTED;
    }
    if (console_interrupted())
        return RUN_INTERRUPTED;
    if (session.guest && session.guest->muted)
        return RUN_STOPPED; // a replay only does again what the limits allowed
    if (session.options.max_steps != 0 &&
        steps + session.foreground.other_steps >= session.options.max_steps)
        return RUN_STEP_LIMIT;
    return is_out_of_time() ? RUN_TIME_LIMIT : RUN_STOPPED;
}

static bool is_past_output_limit(void) {
    return session.options.max_output != 0 && !(session.guest && session.guest->muted) &&
           session.foreground.output_bytes > session.options.max_output;
}

// Lets the foreground job's other processes run to their ends.
static RunResult finish_job(void) {
    RunResult result = RUN_STOPPED;
    while (result == RUN_STOPPED && process_count_job(session.foreground.job) != 0) {
        scheduler_turn(deadline_us());
        console_flush();
        result = is_past_output_limit() ? RUN_OUTPUT_LIMIT : check_limits(0);
    }
    return result;
}

// Sets how far the guest may go in its next slice: to the goal, the step limit or one batch of
// `speed`.
static void limit_slice(Guest *guest, uint64_t goal) {
    if (session.options.max_steps != 0 && !guest->muted)
        goal = MIN_OF(goal, session.options.max_steps - session.foreground.other_steps);
    if (session.options.speed_hz != 0 && !guest->muted)
        goal = MIN_OF(goal, guest->instructions + session.options.speed_hz / BATCHES_A_SECOND + 1);
    guest->stop_at = goal;
}

// Makes the guest wait out the time that `speed` gives the steps it has just taken. Lateness of up
// to one such wait is made up, so the rate does not drift.
static void pace(const Guest *guest, uint64_t steps) {
    if (session.options.speed_hz == 0 || guest->muted) {
        session.foreground.not_before_us = 0;
    } else if (steps != 0) {
        uint64_t period_us = steps * 1000000 / session.options.speed_hz, now_us = timer_now_us();
        bool on_time = session.foreground.not_before_us + period_us > now_us;
        session.foreground.not_before_us =
            (on_time ? session.foreground.not_before_us : now_us) + period_us;
    }
}

static bool a_tool_resumes(Guest *guest) {
    bool resumes = false;
    EACH_TOOL(tool) {
        resumes |= tool->resume && tool->resume(guest);
    }
    return resumes;
}

// Whether the guest's last stop ends the command.
static bool has_stopped(Guest *guest, uint64_t goal) {
    switch (guest->stop) {
    case STOP_EXIT:
    case STOP_FAULT: return true;
    case STOP_OBSERVER:
        if (!a_tool_resumes(guest))
            return true;
        break;
    case STOP_EBREAK:
        // As in RARS, a run with no debugger passes over it.
        if (session.at_prompt || session.options.stop_at_ebreak)
            return true;
        break;
    case STOP_SLICE:
    case STOP_STEPS: break;
    default: return false;
    }
    guest->stop = guest->instructions >= goal ? STOP_STEPS : STOP_SLICE;
    return guest->stop == STOP_STEPS;
}

static void tick_tools(Guest *guest) {
    EACH_TOOL(tool) {
        if (tool->tick)
            tool->tick(guest);
    }
    console_flush();
}

static RunResult run_guest(Guest *guest, uint64_t goal) {
    RunResult result;
    pace(guest, 0);
    while ((result = check_limits(guest->instructions)) == RUN_STOPPED) {
        uint64_t before = guest->instructions;
        limit_slice(guest, goal);
        scheduler_turn(deadline_us());
        if (session.foreground.broken || is_past_output_limit())
            return session.foreground.broken ? RUN_BROKEN : RUN_OUTPUT_LIMIT;
        pace(guest, guest->instructions - before);
        bool stopped = has_stopped(guest, goal);
        tick_tools(guest);
        if (stopped)
            break;
    }
    return result;
}

// After an exec, the process ends in another guest than the one it began in.
static void adopt_job_status(Guest *guest) {
    if ((uint8_t)guest->exit_code != session.foreground.wait_status >> 8)
        guest->exit_code = session.foreground.wait_status >> 8;
    if ((session.foreground.wait_status & 0xff) != 0)
        guest->exit_code = STATUS_FAULT;
}

static RunResult run_prompts_job(Guest *guest, uint64_t goal) {
    Process *process = process_of_prompt();
    process->state = PROCESS_LIVE;
    if (guest->stop == STOP_OBSERVER || guest->stop == STOP_EBREAK)
        guest->stop = STOP_STEPS; // that stop has been reported
    RunResult result = run_guest(guest, goal);
    if (process->state == PROCESS_LIVE)
        process->state = PROCESS_PAUSED;
    if (result == RUN_STOPPED && guest->stop == STOP_EXIT) {
        result = finish_job();
        adopt_job_status(guest);
    }
    if (result != RUN_STOPPED || guest->stop == STOP_FAULT)
        process_kill_job(process->job);
    return result;
}

static bool prepare_tools(Guest *guest) {
    EACH_TOOL(tool) {
        if (tool->prepare && !tool->prepare(guest))
            return false;
    }
    return true;
}

RunResult session_run(Guest *guest, uint64_t instructions) {
    if (guest_has_ended(guest))
        return RUN_STOPPED;
    if (!prepare_tools(guest))
        return RUN_CANCELLED;
    uint64_t goal = guest->instructions + MIN_OF(instructions, UINT64_MAX - guest->instructions);
    uint64_t began_us = timer_now_us(),
             began_count = session.options.count ? cpu_instructions() : 0;
    options_apply(guest);
    session.source.has_run = true;
    session.foreground.job = process_of_prompt()->job;
    session.foreground.began_us = began_us - session.elapsed_us;
    RunResult result = run_prompts_job(guest, goal);
    session.foreground.job = 0;
    session.at_limit =
        result == RUN_STEP_LIMIT || result == RUN_TIME_LIMIT || result == RUN_OUTPUT_LIMIT;
    session.firmware_instructions += session.options.count ? cpu_instructions() - began_count : 0;
    session.elapsed_us += timer_now_us() - began_us;
    return result;
}

RunResult session_wait_for_job(uint16_t job, uint16_t *wait_status) {
    Foreground prompts = session.foreground;
    session.foreground = (Foreground){.job = job, .began_us = timer_now_us()};
    RunResult result = finish_job();
    process_kill_job(job);
    *wait_status = session.foreground.wait_status;
    session.foreground = prompts;
    return result;
}

bool session_call(void (*function)(void *), void *argument) {
    session.foreground.job = process_of_prompt()->job;
    bool sound = scheduler_call(process_of_prompt(), function, argument);
    session.foreground.job = 0;
    return sound;
}

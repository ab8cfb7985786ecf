// Gives each of the session's guests the pipeline that was chosen.
#include "apps/analysis/timing/timing.h"

#include "apps/session/session.h"

static TimingChoice chosen;
static Pipeline *pipeline;

TimingChoice *timing_choice(void) {
    return &chosen;
}

PredictorSettings timing_predictor(const Model *model, PredictorWish wish) {
    PredictorSettings settings = model->predictor;
    if (wish.has_kind)
        settings.kind = wish.kind;
    if (wish.entries)
        settings.entries = wish.entries;
    if (wish.has_penalty) {
        settings.penalty = wish.penalty;
        settings.jump_penalty = settings.jump_penalty ? wish.penalty : 0;
    }
    return settings;
}

static bool start(Guest *guest) {
    if (!chosen.model)
        return true;
    TimingSettings settings = {chosen.model, timing_predictor(chosen.model, chosen.predictor),
                               chosen.icache, chosen.dcache};
    pipeline = pipeline_attach(guest, &settings);
    if (!pipeline)
        event_fail("timing needs more RAM than this program leaves; try smaller caches, "
                   "`timing off` or --board virt");
    return pipeline != NULL;
}

bool timing_apply(void) {
    Guest *guest = session_current_guest();
    if (pipeline)
        pipeline_detach(pipeline, guest);
    pipeline = NULL;
    return !guest || guest_has_ended(guest) || start(guest);
}

const Pipeline *timing_pipeline(void) {
    if (pipeline)
        pipeline_settle(pipeline);
    return pipeline;
}

void timing_forget_code(void) {
    if (pipeline)
        pipeline_forget(pipeline);
}

void timing_rewound(void) {
    if (pipeline)
        pipeline_clear(pipeline);
}

static void detach(void) {
    pipeline = NULL;
}

static void defaults(void) {
    chosen = (TimingChoice){0};
}

const Tool tool_timing = {.defaults = defaults, .detach = detach, .start = start};

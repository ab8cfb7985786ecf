// The commands `timing`, `predictor`, `icache` and `dcache`, and the pipeline of the prompt's
// guest.
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "apps/ui/timing/report.h"
#include "apps/ui/timing/settings.h"

#include <string.h>
#include <strings.h>

static struct {
    const Model *model; // NULL while timing is off
    PredictorWish predictor;
    CacheSettings icache, dcache;
} chosen;

static Pipeline *pipeline;

static bool start(Guest *guest) {
    if (!chosen.model)
        return true;
    TimingSettings settings = {chosen.model, settings_predictor(chosen.model, chosen.predictor),
                               chosen.icache, chosen.dcache};
    pipeline = pipeline_attach(guest, &settings);
    if (!pipeline)
        shell_fail("timing needs more RAM than this program leaves; try smaller caches, "
                   "`timing off` or --board virt");
    return pipeline != NULL;
}

static void detach(void) {
    pipeline = NULL;
}

static void defaults(void) {
    memset(&chosen, 0, sizeof chosen);
}

static int stopped(Guest *guest) {
    if (!pipeline)
        return 0;
    pipeline_settle(pipeline);
    if (guest_has_ended(guest) || session_at_limit())
        report_summary(pipeline);
    report_values(pipeline);
    return 0;
}

SHELL_TOOL(timing) = {.defaults = defaults, .detach = detach, .start = start, .stopped = stopped};

// A guest that is under way is timed with the new settings from its next instruction.
static int apply(void) {
    Guest *guest = session_current_guest();
    if (pipeline)
        pipeline_detach(pipeline, guest);
    pipeline = NULL;
    return !guest || guest_has_ended(guest) || start(guest) ? 0 : STATUS_FAILED;
}

unsigned timing_diagram(unsigned rows, unsigned columns, DiagramLine *line, void *context) {
    if (!pipeline)
        return 0;
    pipeline_settle(pipeline);
    return report_diagram(pipeline, session_current_guest(), rows, columns, line, context);
}

void timing_rewound(void) {
    if (pipeline)
        pipeline_clear(pipeline);
}

static void print_line(void *context, const char *text) {
    (void)context;
    puts(text);
}

static int show_summary(void) {
    report_summary(pipeline);
    return 0;
}

static int show_lines(void) {
    return report_lines(pipeline, session_current_guest());
}

static int show_diagram(void) {
    unsigned columns, rows;
    shell_terminal_size(&columns, &rows);
    timing_diagram(rows - 1, columns - 1, print_line, NULL);
    return 0;
}

static int show(int (*view)(void)) {
    if (!chosen.model)
        return shell_fail("timing is off; `timing` lists the models");
    if (pipeline)
        pipeline_settle(pipeline);
    if (!pipeline || !pipeline->total.instructions)
        return shell_fail("nothing has been timed yet; `run` or `step` first");
    return view();
}

static int list_models(void) {
    printf("timing is %s\n", chosen.model ? chosen.model->name : "off");
    for (const Model *model = timing_models; model < timing_models + MODEL_COUNT; model++)
        printf("  %-26s%s\n", model->name, model->description);
    return 0;
}

static int choose_model(const char *name) {
    const char *names[MODEL_COUNT + 2] = {[MODEL_COUNT] = "off"};
    for (unsigned i = 0; i < MODEL_COUNT; i++)
        names[i] = timing_models[i].name;
    int index = shell_choice(name, names);
    if (index < 0)
        return STATUS_FAILED;
    chosen.model = index < MODEL_COUNT ? &timing_models[index] : NULL;
    return apply();
}

static int command_timing(char *arguments) {
    if (!arguments[0])
        return list_models();
    if (strcasecmp(arguments, "report") == 0)
        return show(show_summary);
    if (strcasecmp(arguments, "lines") == 0)
        return show(show_lines);
    if (strcasecmp(arguments, "diagram") == 0)
        return show(show_diagram);
    return choose_model(arguments);
}
SHELL_COMMAND(timing) = {"timing",
                         "[MODEL|off|report|lines|diagram]",
                         "count cycles on a pipeline model",
                         command_timing,
                         GROUP_SETTINGS,
                         false};

static const Model *model_or_default(void) {
    return chosen.model ? chosen.model : &timing_models[MODEL_FIVE_STAGE];
}

// A predictor or a cache needs a pipeline around it.
static int apply_part(int status, bool in_use) {
    if (status)
        return status;
    if (in_use && !chosen.model) {
        chosen.model = model_or_default();
        printf("timing is now %s\n", chosen.model->name);
    }
    return apply();
}

static int command_predictor(char *arguments) {
    if (arguments[0]) {
        int status = settings_read_predictor(arguments, &chosen.predictor);
        return apply_part(status, chosen.predictor.kind != PREDICT_OFF);
    }
    PredictorSettings settings = settings_predictor(model_or_default(), chosen.predictor);
    report_predictor(&settings);
    return 0;
}
SHELL_COMMAND(predictor) = {"predictor",
                            "[KIND entries=N penalty=N]",
                            "predict branches: off, static, one-bit, two-bit...",
                            command_predictor,
                            GROUP_SETTINGS,
                            false};

static int set_cache(char *arguments, CacheSettings *settings, bool writable) {
    if (arguments[0]) {
        int status = settings_read_cache(arguments, writable, settings);
        return apply_part(status, settings->size_bits != 0);
    }
    report_cache(settings, writable);
    return 0;
}

static int command_icache(char *arguments) {
    return set_cache(arguments, &chosen.icache, false);
}
SHELL_COMMAND(icache) = {"icache",       "[on|off|size=N ...]", "model an instruction cache",
                         command_icache, GROUP_SETTINGS,        false};

static int command_dcache(char *arguments) {
    return set_cache(arguments, &chosen.dcache, true);
}
SHELL_COMMAND(dcache) = {"dcache",       "[on|off|size=N ...]", "model a data cache",
                         command_dcache, GROUP_SETTINGS,        false};

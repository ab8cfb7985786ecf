// The commands `timing`, `predictor`, `icache` and `dcache`.
#include "apps/ui/shell.h"
#include "apps/ui/timing/report.h"
#include "apps/ui/timing/settings.h"

#include <strings.h>

static int show_summary(const Pipeline *pipeline) {
    report_summary(pipeline);
    return 0;
}

static int show_diagram(const Pipeline *pipeline) {
    (void)pipeline;
    unsigned columns, rows;
    shell_terminal_size(&columns, &rows);
    report_diagram(rows - 1, columns - 1, NULL, NULL);
    return 0;
}

static int show(int (*view)(const Pipeline *pipeline)) {
    const Pipeline *pipeline = timing_pipeline();
    if (!timing_choice()->model)
        return shell_fail("timing is off; `timing` lists the models");
    if (!pipeline || !pipeline->total.instructions)
        return shell_fail("nothing has been timed yet; `run` or `step` first");
    return view(pipeline);
}

static int apply(void) {
    return timing_apply() ? 0 : STATUS_FAILED;
}

static int list_models(void) {
    printf("timing is %s\n", timing_choice()->model ? timing_choice()->model->name : "off");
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
    timing_choice()->model = index < MODEL_COUNT ? &timing_models[index] : NULL;
    return apply();
}

static int command_timing(char *arguments) {
    if (!arguments[0])
        return list_models();
    if (strcasecmp(arguments, "report") == 0)
        return show(show_summary);
    if (strcasecmp(arguments, "lines") == 0)
        return show(report_lines);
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
    return timing_choice()->model ? timing_choice()->model : &timing_models[MODEL_FIVE_STAGE];
}

// A predictor or a cache needs a pipeline around it.
static int apply_part(int status, bool in_use) {
    if (status)
        return status;
    if (in_use && !timing_choice()->model) {
        timing_choice()->model = model_or_default();
        printf("timing is now %s\n", timing_choice()->model->name);
    }
    return apply();
}

static int command_predictor(char *arguments) {
    if (arguments[0]) {
        int status = settings_read_predictor(arguments, &timing_choice()->predictor);
        return apply_part(status, timing_choice()->predictor.kind != PREDICT_OFF);
    }
    PredictorSettings settings = timing_predictor(model_or_default(), timing_choice()->predictor);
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
    return set_cache(arguments, &timing_choice()->icache, false);
}
SHELL_COMMAND(icache) = {"icache",       "[on|off|size=N ...]", "model an instruction cache",
                         command_icache, GROUP_SETTINGS,        false};

static int command_dcache(char *arguments) {
    return set_cache(arguments, &timing_choice()->dcache, true);
}
SHELL_COMMAND(dcache) = {"dcache",       "[on|off|size=N ...]", "model a data cache",
                         command_dcache, GROUP_SETTINGS,        false};
